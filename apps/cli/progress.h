// A progress bar on standard error, drawn only on a terminal and only once the work has taken a second.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace geoarc::cli {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start);

// The bar for one stage, which is erased when the stage ends. Until a fraction is set, it shows the time.
class Progress {
 public:
  Progress(std::string stage, Clock::time_point job_start, bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void set(double fraction) { fraction_ = std::max(fraction_.load(), fraction); }  // It never goes back.

 private:
  void draw_until_stopped(Clock::time_point first_draw);
  std::string line() const;

  std::string stage_;
  Clock::time_point start_ = Clock::now();
  std::atomic<double> fraction_ = 0;
  std::mutex mutex_;
  std::condition_variable stopped_changed_;
  bool stopped_ = false;
  std::thread drawer_;
};

}  // namespace geoarc::cli
