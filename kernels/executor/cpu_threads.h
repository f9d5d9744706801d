// The CPU executor's two ways to use threads. Thread 0 is the caller's.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace geoarc {

// Calls job(index, thread) for each index, handing them out as threads come free. The first exception is
// rethrown once all have stopped.
void run_jobs(int threads, std::size_t count, const std::function<void(std::size_t, int)>& job);

// Carries an exception from any thread to the caller's.
class FirstException {
 public:
  template <class F>
  void run_unless_failed(const F& work) {
    if (failed()) return;
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) exception_ = std::current_exception();
    }
  }

  bool failed() const { return failed_.load(std::memory_order_relaxed); }
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr exception_;
};

// Tasks that start further tasks.
class TaskGroup {
 public:
  using Task = std::function<void(TaskGroup&, int thread)>;

  // Returns when `root` and all that it led to are done, and rethrows the first exception.
  static void run(int threads, const Task& root);

  // If enough tasks wait already, this one runs at once, on the given thread, which must be the calling one.
  void spawn(Task task, int thread);

 private:
  explicit TaskGroup(int threads) : most_waiting_(8 * static_cast<std::size_t>(threads)) {}
  void serve(int thread);

  std::size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> queue_;
  std::atomic<std::size_t> waiting_ = 0, unfinished_ = 0;
  FirstException failure_;
};

}  // namespace geoarc
