#include "io/src/write/in_order.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "engine/src/table/tasks.h"

namespace geoarc::io {
namespace {

class Queue {
 public:
  Queue(std::size_t blocks, std::size_t slots) : blocks_(blocks), texts_(slots) {}

  void work(std::size_t thread, const MakeText& make, const TakeText& take) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return started_ == blocks_ || started_ < taken_ + texts_.size(); });
      if (started_ == blocks_) return;
      const std::size_t block = started_++;
      lock.unlock();
      const std::string_view text = make(block, thread, block % texts_.size());
      lock.lock();
      texts_[block % texts_.size()] = text;
      // The next slot is empty while its text is being taken, so no other thread enters this loop meanwhile.
      while (const auto next = std::exchange(texts_[taken_ % texts_.size()], std::nullopt)) {
        lock.unlock();
        take(taken_, *next);
        lock.lock();
        ++taken_;
        changed_.notify_all();
      }
    }
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    started_ = blocks_;
    changed_.notify_all();
  }

 private:
  std::size_t blocks_;
  std::vector<std::optional<std::string_view>> texts_;
  std::size_t started_ = 0;
  std::size_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void make_in_order(std::size_t blocks, std::size_t threads, const MakeText& make, const TakeText& take) {
  Queue queue(blocks, threads * kSlotsPerThread);
  run_tasks(threads, static_cast<int>(threads), [&](std::size_t thread) {
    try {
      queue.work(thread, make, take);
    } catch (...) {
      queue.stop();
      throw;
    }
  });
}

}  // namespace geoarc::io
