#include "engine/src/runtime/container.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace geoarc {
namespace {

// No limit is written as "max" or -1.
void apply_group(const std::filesystem::path& folder, ContainerLimits& limits) {
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    std::size_t bytes = 0;
    if (std::ifstream(folder / file) >> bytes) limits.memory_bytes = std::min(limits.memory_bytes, bytes);
  }
  std::int64_t quota_us = 0;
  std::int64_t period_us = 0;
  std::ifstream(folder / "cpu.max") >> quota_us >> period_us;
  std::ifstream(folder / "cpu.cfs_quota_us") >> quota_us;
  std::ifstream(folder / "cpu.cfs_period_us") >> period_us;
  if (quota_us <= 0 || period_us <= 0) return;
  limits.processors =
      static_cast<int>(std::min<std::int64_t>(limits.processors, (quota_us - 1) / period_us + 1));
}

}  // namespace

// Each line of /proc/self/cgroup is "number:controllers:path". Version 1 has a tree for each list of
// controllers, named after it. Version 2 has one tree, and an empty list.
ContainerLimits read_container_limits(const std::filesystem::path& root) {
  ContainerLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    // The limits of a group's ancestors hold too. A container may see its own group as the root.
    for (std::filesystem::path group = path;; group = group.parent_path()) {
      apply_group(root / "sys/fs/cgroup" / controllers / group.relative_path(), limits);
      if (!group.has_relative_path()) break;
    }
  }
  return limits;
}

}  // namespace geoarc
