// Runs a job's contenders, checks that they agree, and prints a row of a Markdown table for each.
#pragma once

#include <filesystem>

#include "geoarc/engine.h"
#include "job.h"

namespace geoarc::bench {

struct Settings {
  std::filesystem::path layers = "build/layers";
  bool cpu = true;
  bool gpu = true;
  bool peers = true;
  bool stages = false;
  int repeats = 7;
  double peer_limit_s = 60;
  EngineOptions engine{};
};

void print_heading(const Settings& settings);

// False if any two contenders disagree.
bool run(const Job& job, const Settings& settings);

}  // namespace geoarc::bench
