// Time per stage of one call.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "geoarc/engine.h"

namespace geoarc {

class StageClock {
 public:
  // Adds the time since the last stage ended to this one's.
  void end_stage(const char* name) {
    const auto now = std::chrono::steady_clock::now();
    auto stage = std::ranges::find(stages_, name, &StageTime::name);
    if (stage == stages_.end()) stage = stages_.insert(stage, {name, 0});
    stage->seconds += std::chrono::duration<double>(now - last_).count();
    last_ = now;
  }

  void begin_launch() { launched_ = std::chrono::steady_clock::now(); }
  void end_launch() {
    longest_launch_s_ =
        std::max(longest_launch_s_,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - launched_).count());
  }
  double longest_launch_s() const { return longest_launch_s_; }

  void resume(std::vector<StageTime>& earlier) {
    stages_ = std::move(earlier);
    last_ = std::chrono::steady_clock::now();
  }
  std::vector<StageTime> take_stages() { return std::move(stages_); }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now(), launched_;
  double longest_launch_s_ = 0;
  std::vector<StageTime> stages_;
};

}  // namespace geoarc
