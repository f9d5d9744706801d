// Makes large arrays on the heap count towards --memory, and spill past it, as geoarc/memory.h does for its
// blocks. So one huge feature keeps to the cap in whatever container it lies. AddressSanitizer has an
// operator new of its own.
#ifndef __SANITIZE_ADDRESS__

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "geoarc/memory.h"

namespace {

constexpr std::size_t kLeastBlockBytes = std::size_t{2} << 20;
constexpr std::uintptr_t kBlockAlignment = 4096;

// The blocks in use. It takes no lock, since the code that hands out blocks uses the heap too.
struct HeapBlock {
  std::atomic<void*> start;
  std::size_t bytes;
};
constinit std::array<HeapBlock, 512>
    heap_blocks{};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// Null if there are too many, or if there is nowhere to spill.
void* try_block(std::size_t bytes) try {
  void* const start = geoarc::allocate_block(bytes, geoarc::BlockUse::kWork);
  for (HeapBlock& block : heap_blocks) {
    if (void* unused = nullptr; !block.start.compare_exchange_strong(unused, start)) continue;
    block.bytes = bytes;
    return start;
  }
  geoarc::free_block(start, bytes);
  return nullptr;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace

// The standard library's other forms call these.
void* operator new(std::size_t bytes) {
  void* start = bytes >= kLeastBlockBytes ? try_block(bytes) : nullptr;
  if (start == nullptr) start = std::malloc(bytes > 0 ? bytes : 1);
  if (start == nullptr) throw std::bad_alloc();
  return start;
}

void operator delete(void* start) noexcept {
  if (start != nullptr && reinterpret_cast<std::uintptr_t>(start) % kBlockAlignment == 0) {
    for (HeapBlock& block : heap_blocks) {
      if (block.start != start) continue;
      const std::size_t bytes = block.bytes;
      block.start = nullptr;
      return geoarc::free_block(start, bytes);
    }
  }
  std::free(start);
}

void operator delete(void* start, std::size_t /*bytes*/) noexcept { operator delete(start); }

#endif
