#include "apps/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace geoarc::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBarWidth = 24;
constexpr const char* kEraseToEnd = "\x1b[K";

std::string duration_text(double seconds) {
  return seconds < 100 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Progress::Progress(std::string stage, Clock::time_point job_start, bool wanted) : stage_(std::move(stage)) {
  if (wanted && isatty(STDERR_FILENO) != 0) {
    drawer_ = std::thread(&Progress::draw_until_stopped, this, std::max(job_start + 1s, start_ + 100ms));
  }
}

Progress::~Progress() {
  if (!drawer_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  stopped_changed_.notify_one();
  drawer_.join();
}

void Progress::draw_until_stopped(Clock::time_point first_draw) {
  std::unique_lock lock(mutex_);
  bool drawn = false;
  for (auto next = first_draw; !stopped_changed_.wait_until(lock, next, [this] { return stopped_; });
       next = Clock::now() + 200ms) {
    std::fputs(fmt::format("\r{}{}", line(), kEraseToEnd).c_str(), stderr);
    drawn = true;
  }
  if (drawn) std::fputs(fmt::format("\r{}", kEraseToEnd).c_str(), stderr);
}

std::string Progress::line() const {
  const double elapsed_s = seconds_since(start_);
  const double fraction = std::min(fraction_.load(std::memory_order_relaxed), 1.0);
  if (fraction <= 0 || fraction == 1) return fmt::format("{}: {} so far", stage_, duration_text(elapsed_s));
  const std::string bar(static_cast<std::size_t>(fraction * kBarWidth), '#');
  return fmt::format("{} [{:<{}}] {:3.0f}%, about {} left", stage_, bar, kBarWidth,
                     std::floor(100 * fraction),
                     duration_text(std::ceil(elapsed_s * (1 - fraction) / fraction)));
}

}  // namespace geoarc::cli
