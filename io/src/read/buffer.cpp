#include "read/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace geoarc::io {

void* resize_block(void* block, std::size_t bytes) {
  void* resized = std::realloc(block, bytes);
  if (resized == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugeBytes = std::size_t{4} << 20;
  if (bytes >= kHugeBytes) {
    // From the start of the first page, because a mapping that advice has split cannot be remapped.
    const std::size_t lead =
        reinterpret_cast<std::uintptr_t>(resized) % static_cast<std::size_t>(getpagesize());
    madvise(static_cast<char*>(resized) - lead, lead + bytes, MADV_HUGEPAGE);
  }
#endif
  return resized;
}

}  // namespace geoarc::io
