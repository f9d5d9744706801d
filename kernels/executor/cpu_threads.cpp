#include "kernels/executor/cpu_threads.h"

#include <omp.h>

#include <atomic>
#include <exception>

namespace geoarc {

// An exception may not leave an OpenMP region.
class FirstException {
 public:
  template <class F>
  void run_unless_failed(const F& work) {
    if (failed_.load(std::memory_order_relaxed)) return;
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) exception_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr exception_;
};

int default_thread_count() { return omp_get_max_threads(); }

void run_jobs(int threads, std::size_t count, const std::function<void(std::size_t, int)>& job) {
  if (threads == 1 || count <= 1) {
    for (std::size_t index = 0; index < count; ++index) job(index, 0);
    return;
  }
  FirstException failure;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::size_t index = 0; index < count; ++index) {
    failure.run_unless_failed([&] { job(index, omp_get_thread_num()); });
  }
  failure.rethrow();
}

void TaskGroup::run(int threads, const Task& root) {
  FirstException failure;
  TaskGroup group(failure);
#pragma omp parallel num_threads(threads)
#pragma omp single
  failure.run_unless_failed([&] { root(group, omp_get_thread_num()); });
  failure.rethrow();
}

void TaskGroup::spawn(Task task) {
#pragma omp task firstprivate(task)
  failure_->run_unless_failed([&] { task(*this, omp_get_thread_num()); });
}

}  // namespace geoarc
