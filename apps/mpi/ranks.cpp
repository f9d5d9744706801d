#include "apps/mpi/ranks.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "apps/cli/summary.h"
#include "engine/src/table/bytes.h"
#include "geoarc/io/output.h"

namespace geoarc::mpi {
namespace {

using namespace std::chrono_literals;
using cli::kSuccess;
using io::to_bytes;

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

}  // namespace

Ranks::Ranks()
    : launch_(start_rank()), rank_(launch_.link->rank()), size_(launch_.link->size()), owners_(size_) {
  std::iota(owners_.begin(), owners_.end(), 0);
  listener_ = std::thread([this] { is_first() ? serve() : wait_for_end(); });
}

Ranks::~Ranks() { leave(); }

void Ranks::leave() {
  is_over_ = true;
  listener_.join();
  if (is_first()) end_others(kSuccess);
  launch_.link.reset();
}

void Ranks::take_share_of_node(cli::Command& command) const {
  EngineOptions& options = command.engine;
  if (options.threads == 0) options.threads = command.output.threads = launch_.threads;
  if (options.device == Device::kAuto && launch_.gpu_is_taken) options.device = Device::kCpu;
}

std::size_t Ranks::next_share() {
  if (!std::exchange(has_had_share_, true)) return static_cast<std::size_t>(rank_);
  if (is_first()) return deal_to(0);
  send_to_first(Tag::kAsk, "");
  return io::from_bytes<std::size_t>(receive(0, Tag::kShare));
}

std::size_t Ranks::deal_to(int rank) {
  const std::scoped_lock lock(dealing_);
  owners_.push_back(rank);
  dealt_.notify_all();
  return owners_.size() - 1;
}

int Ranks::owner_of(std::size_t share) {
  std::unique_lock lock(dealing_);
  dealt_.wait(lock, [&] { return share < owners_.size(); });
  return owners_[share];
}

std::string Ranks::receive(int from, Tag tag) const {
  std::optional<Message> message;
  sleep_until([&] { return (message = launch_.link->try_receive(from, tag)).has_value(); });
  return std::move(message).value().bytes;
}

void Ranks::gather(std::string_view own, const std::function<void(int, std::string_view)>& take) const {
  if (!is_first()) return send_to_first(Tag::kGather, own);
  for (int other = 1; other < size_; ++other) take(other, receive(other, Tag::kGather));
}

// At each step, every rank sends to another one and hears from a third.
std::vector<std::string> Ranks::all_to_all(std::vector<std::string> given) const {
  std::vector<std::string> received(size_);
  received[rank_] = std::exchange(given[rank_], {});
  for (const std::string& bytes : given) bytes_exchanged_ += bytes.size();
  const std::jthread sender([&] {
    for (int step = 1; step < size_; ++step) {
      const int to = (rank_ + step) % size_;
      launch_.link->send(to, Tag::kGather, std::exchange(given[to], {}));
    }
  });
  for (int step = 1; step < size_; ++step) {
    const int from = (rank_ + size_ - step) % size_;
    received[from] = receive(from, Tag::kGather);
  }
  return received;
}

io::Team Ranks::team() const { return {rank_, size_, std::bind_front(&Ranks::all_to_all, this)}; }

void Ranks::require_same(std::string_view own, const std::string& what, const std::string& advice) const {
  gather(own, [&](int other, std::string_view theirs) {
    if (theirs != own)
      throw InputError(fmt::format("ranks 0 and {} have different {}. {}", other, what, advice));
  });
}

void Ranks::serve() {
  Link& link = *launch_.link;
  while (!is_over_) {
    if (const std::optional<Message> message = link.try_receive(kAnyRank, Tag::kFailed)) {
      io::ByteReader failure(message->bytes);
      fail({failure.next<int>(), std::string(failure.rest())});
    }
    while (const std::optional<Message> ask = link.try_receive(kAnyRank, Tag::kAsk))
      link.send(ask->from, Tag::kShare, to_bytes(deal_to(ask->from)));
    std::this_thread::sleep_for(400us);
  }
}

void Ranks::wait_for_end() const {
  std::optional<Message> end;
  while (!(end = launch_.link->try_receive(0, Tag::kEnd))) std::this_thread::sleep_for(10ms);
  if (const int status = io::from_bytes<int>(end->bytes); status != kSuccess) std::_Exit(status);
}

void Ranks::end_others(int status) const {
  for (int other = 1; other < size_; ++other) launch_.link->send(other, Tag::kEnd, to_bytes(status));
}

// Other threads may be waiting for ranks that will never answer, so nothing is unwound.
void Ranks::fail(const cli::Failure& failure) {
  failing_.lock();
  if (is_first()) {
    io::abandon_outputs();
    cli::print_message(failure.message);
    end_others(failure.status);
    std::_Exit(failure.status);
  }
  const std::string place =
      failure.status == cli::kBadUsage ? "" : fmt::format("\nThat was rank {}, on {}.", rank_, host_name());
  send_to_first(Tag::kFailed, to_bytes(failure.status) + failure.message + place);
  leave();  // It returns only if the result was complete without anything more from this rank.
  std::_Exit(kSuccess);
}

}  // namespace geoarc::mpi
