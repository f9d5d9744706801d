#include "kernels/executor/cpu_threads.h"

#include <algorithm>

#include "kernels/executor/thread_pool.h"

namespace geoarc {

void run_jobs(int threads, std::size_t count, const std::function<void(std::size_t, int)>& job) {
  if (threads == 1 || count <= 1) {
    for (std::size_t index = 0; index < count; ++index) job(index, 0);
    return;
  }
  FirstException failure;
  std::atomic<std::size_t> next = 0;
  work_with_helpers(static_cast<int>(std::min<std::size_t>(threads, count)), [&](int thread) {
    failure.run_unless_failed([&] {
      for (std::size_t index = next++; index < count && !failure.failed(); index = next++) job(index, thread);
    });
  });
  failure.rethrow();
}

void TaskGroup::run(int threads, const Task& root) {
  TaskGroup group(threads);
  group.spawn(root, 0);
  work_with_helpers(threads, [&](int thread) { group.serve(thread); });
  group.failure_.rethrow();
}

void TaskGroup::spawn(Task task, int thread) {
  if (waiting_ >= most_waiting_) return failure_.run_unless_failed([&] { task(*this, thread); });
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(task));
    ++waiting_;
    ++unfinished_;
  }
  changed_.notify_one();
}

void TaskGroup::serve(int thread) {
  const auto has_news = [&] { return waiting_ != 0 || unfinished_ == 0; };
  for (;;) {
    poll_briefly(has_news);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, has_news);
    if (queue_.empty()) return;
    Task task = std::move(queue_.front());  // The oldest, which tends to be the largest.
    queue_.pop_front();
    --waiting_;
    lock.unlock();

    failure_.run_unless_failed([&] { task(*this, thread); });
    task = nullptr;
    if (--unfinished_ != 0) continue;
    lock.lock();
    changed_.notify_all();
  }
}

}  // namespace geoarc
