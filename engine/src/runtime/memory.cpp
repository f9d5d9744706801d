#include "geoarc/memory.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "engine/src/runtime/container.h"

namespace geoarc {
namespace {

std::atomic<std::size_t>& chosen_cap() {
  static std::atomic<std::size_t> bytes = 0;
  return bytes;
}

}  // namespace

std::size_t memory_cap() {
  static const std::size_t available =
      std::min(read_container_limits().memory_bytes,
               static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  const std::size_t chosen = chosen_cap();
  return chosen != 0 ? chosen : available / 4 * 3;
}

void set_memory_cap(std::size_t bytes) { chosen_cap() = bytes; }

}  // namespace geoarc
