#include "engine/src/table/tasks.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace geoarc::io {

void run_tasks(std::size_t count, int threads, const std::function<void(std::size_t)>& task) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    const std::size_t workers = std::min(count, static_cast<std::size_t>(threads));
    std::vector<std::jthread> others;
    while (others.size() + 1 < workers) others.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void run_ranges(std::size_t size, std::size_t grain, int threads,
                const std::function<void(std::size_t begin, std::size_t end)>& task) {
  run_tasks((size + grain - 1) / grain, threads,
            [&](std::size_t range) { task(range * grain, std::min(size, (range + 1) * grain)); });
}

}  // namespace geoarc::io
