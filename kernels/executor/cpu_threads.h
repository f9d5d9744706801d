// The CPU executor's two ways to use threads. Only this file's source knows OpenMP.
#pragma once

#include <cstddef>
#include <functional>

namespace geoarc {

int default_thread_count();

// Calls job(index, thread) for each index, handing them out as threads come free. The first exception is
// rethrown once all have stopped.
void run_jobs(int threads, std::size_t count, const std::function<void(std::size_t, int)>& job);

class FirstException;

// Tasks that start further tasks.
class TaskGroup {
 public:
  using Task = std::function<void(TaskGroup&, int thread)>;

  // Returns when `root` and all that it led to are done, and rethrows the first exception.
  static void run(int threads, const Task& root);

  // The calling thread may run this or another task before it returns.
  void spawn(Task task);

 private:
  explicit TaskGroup(FirstException& failure) : failure_(&failure) {}

  FirstException* failure_;
};

}  // namespace geoarc
