#include "apps/mpi/spill_queue.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "geoarc/error.h"
#include "geoarc/memory.h"

namespace geoarc::mpi {
namespace {

std::size_t most_held_bytes() { return std::min(std::size_t{16} << 20, memory_cap() / 16); }

void check(bool succeeded) {
  if (succeeded) return;
  throw OutputError(fmt::format("cannot keep rows in the temporary folder: {}. Name another with TMPDIR",
                                std::generic_category().message(errno)));
}

// `transfer` is pread or pwrite.
template <class Transfer, class Byte>
void transfer_all(const Transfer& transfer, int descriptor, Byte* bytes, std::size_t count,
                  std::size_t offset) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t more = transfer(descriptor, bytes + done, count - done, static_cast<off_t>(offset + done));
    check(more > 0);
    done += static_cast<std::size_t>(more);
  }
}

}  // namespace

SpillQueue::Entry SpillQueue::file(const std::string& message) {
  if (!file_) file_.emplace();
  transfer_all(pwrite, file_->descriptor(), message.data(), message.size(), file_bytes_);
  return {.held = {},
          .offset = std::exchange(file_bytes_, file_bytes_ + message.size()),
          .filed_bytes = message.size()};
}

void SpillQueue::push(std::string message) {
  std::unique_lock lock(mutex_);
  const bool fits = held_bytes_ + message.size() <= most_held_bytes();
  lock.unlock();
  Entry entry = fits ? Entry{.held = std::move(message)} : file(message);
  lock.lock();
  held_bytes_ += entry.held.size();
  entries_.push_back(std::move(entry));
  changed_.notify_one();
}

void SpillQueue::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_one();
}

std::optional<std::string> SpillQueue::pop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_closed_ || !entries_.empty(); });
  if (entries_.empty()) return std::nullopt;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  held_bytes_ -= entry.held.size();
  lock.unlock();
  if (entry.filed_bytes == 0) return std::move(entry.held);
  std::string message(entry.filed_bytes, '\0');
  transfer_all(pread, file_->descriptor(), message.data(), message.size(), entry.offset);
  // Gives the space back, where the file system can.
  fallocate(file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(entry.offset),
            static_cast<off_t>(entry.filed_bytes));
  return message;
}

}  // namespace geoarc::mpi
