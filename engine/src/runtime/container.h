// The limits that a container, or any other control group, sets on this process.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace geoarc {

struct ContainerLimits {
  std::size_t memory_bytes = SIZE_MAX;  // Past which the process is killed or throttled.
  int processors = INT_MAX;             // Its quota of CPU time, rounded up.
};

// From /proc and /sys below `root`, for both versions of control groups.
ContainerLimits read_container_limits(const std::filesystem::path& root = "/");

}  // namespace geoarc
