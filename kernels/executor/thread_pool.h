// The process's helper threads.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace geoarc {

// Calls work(0) here, and work(n) for 0 < n < threads on whichever helpers come free before that returns.
// So no one waits for a thread that a busy machine has not yet run, as OpenMP's barriers would, and a process
// may fork between calls. `work` must not throw.
void work_with_helpers(int threads, const std::function<void(int)>& work);

// Polls for about as long as falling asleep and being woken would take. Returns whether it came true.
template <class Condition>
bool poll_briefly(const Condition& holds) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > until) return false;
  }
  return true;
}

}  // namespace geoarc
