// Lets the caller of a long call hear from it, and so cancel it.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace geoarc {

class CallWatch {
 public:
  CallWatch(const std::function<void(double)>& progress, double fraction)
      : progress_(progress), fraction_(fraction) {}

  // Any thread may ask, between steps of its work. Only the caller's own goes on to its function, which may
  // throw.
  void poll() {
    if (std::this_thread::get_id() != caller_) return;
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(20)) return;
    last_ = now;
    progress_(fraction_);
  }

 private:
  const std::function<void(double)>& progress_;
  double fraction_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace geoarc
