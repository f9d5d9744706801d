#include "geoarc/memory.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>

namespace geoarc {
namespace {

// The least limit in a control group's file and in those of its ancestors. "max" reads as no number.
std::size_t least_limit(const std::filesystem::path& root, std::filesystem::path group, const char* file) {
  std::size_t least = SIZE_MAX;
  for (;; group = group.parent_path()) {
    std::size_t limit = 0;
    if (std::ifstream(root / group.relative_path() / file) >> limit) least = std::min(least, limit);
    if (!group.has_relative_path()) return least;
  }
}

// Each line of /proc/self/cgroup is "number:controllers:path". Version 2 has no controllers there.
std::size_t container_limit() {
  std::size_t least = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (controllers.empty()) least = std::min(least, least_limit("/sys/fs/cgroup", path, "memory.max"));
    if (controllers == "memory")
      least = std::min(least, least_limit("/sys/fs/cgroup/memory", path, "memory.limit_in_bytes"));
  }
  return least;
}

std::atomic<std::size_t>& chosen_cap() {
  static std::atomic<std::size_t> bytes = 0;
  return bytes;
}

}  // namespace

std::size_t memory_cap() {
  static const std::size_t available =
      std::min(container_limit(), static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  const std::size_t chosen = chosen_cap();
  return chosen != 0 ? chosen : available / 4 * 3;
}

void set_memory_cap(std::size_t bytes) { chosen_cap() = bytes; }

}  // namespace geoarc
