#include "kernels/executor/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <vector>

namespace geoarc {
namespace {

struct ParallelRegion {
  const std::function<void(int)>& work;
  int threads;
  int next_number = 1;
  std::atomic<int> helpers_at_work = 0;
};

// Never destroyed, since its threads wait on it until the process ends.
class ThreadPool {
 public:
  void run(ParallelRegion& region) {
    open(region);
    region.work(0);
    std::unique_lock lock(mutex_);
    close(region);
    lock.unlock();
    const auto all_left = [&] { return region.helpers_at_work == 0; };
    if (poll_briefly(all_left)) return;
    lock.lock();
    left_.wait(lock, all_left);
  }

 private:
  void open(ParallelRegion& region) {
    {
      const std::lock_guard lock(mutex_);
      open_regions_.push_back(&region);
      has_open_region_ = true;
      wanted_ += region.threads - 1;
      try {
        for (; hired_ < wanted_; ++hired_) std::thread([this] { help(); }).detach();
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work.
      }
    }
    opened_.notify_all();
  }

  void close(ParallelRegion& region) {
    withdraw(region);
    wanted_ -= region.threads - 1;
  }

  void withdraw(ParallelRegion& region) {
    std::erase(open_regions_, &region);
    has_open_region_ = !open_regions_.empty();
  }

  [[noreturn]] void help() {
    for (;;) {
      std::unique_lock lock(mutex_, std::defer_lock);
      if (!poll_briefly([&] { return has_open_region_ && lock.try_lock(); })) lock.lock();
      opened_.wait(lock, [&] { return !open_regions_.empty(); });
      ParallelRegion& region = *open_regions_.front();
      const int number = region.next_number++;
      if (region.next_number == region.threads) withdraw(region);
      ++region.helpers_at_work;
      lock.unlock();

      region.work(number);
      if (--region.helpers_at_work != 0) continue;  // The region may be gone from here on.
      lock.lock();
      left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable opened_, left_;
  std::vector<ParallelRegion*> open_regions_;
  std::atomic<bool> has_open_region_ = false;
  int hired_ = 0, wanted_ = 0;
};

// A forked child has none of the threads, and starts a pool of its own.
ThreadPool& thread_pool() {
  static ThreadPool* current = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&thread_pool()) ThreadPool; });
    return new ThreadPool;
  }();
  return *current;
}

}  // namespace

void work_with_helpers(int threads, const std::function<void(int)>& work) {
  ParallelRegion region{work, threads};
  thread_pool().run(region);
}

}  // namespace geoarc
