// The cap on the whole process's memory, which engines and readers share, and the blocks that keep to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace geoarc {

// By default, three quarters of the machine's memory or of the container's limit, whichever is less.
std::size_t memory_cap();

// For engines and layers made from now on. 0 restores the default.
void set_memory_cap(std::size_t bytes);

// Data has a smaller share of the cap than work, so that an engine's half is left for it.
enum class BlockUse : std::uint8_t { kData, kWork };

// A smaller block comes from the heap, and does not count. Others start on a page.
inline constexpr std::size_t kLeastCountedBytes = std::size_t{128} << 10;

// Uninitialised memory, or null for 0 bytes. Past its share of the cap a block is spilled: it maps a
// temporary file that has no name, and only a part of it is resident at a time. Throws Error if the temporary
// folder is missing or full, and std::bad_alloc.
void* allocate_block(std::size_t bytes, BlockUse use = BlockUse::kData);

// As realloc(), for a block of data. A large one mostly moves without a copy. If this throws, the block
// stays.
void* resize_block(void* block, std::size_t bytes, std::size_t new_bytes);

void free_block(void* block, std::size_t bytes) noexcept;

// Of the whole process, now.
std::size_t spilled_bytes();

// Jumping about in a spilled array costs a page fault each time, so it is done in passes, each within one
// window. This is how many of its elements a window has: all, while nothing is spilled.
std::size_t window_size(std::size_t count, std::size_t element_bytes);

template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class Other>
  BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { free_block(block, count * sizeof(T)); }
  friend bool operator==(const BlockAllocator&, const BlockAllocator&) = default;
};

// For whatever grows with the input.
template <class T>
using BigVector = std::vector<T, BlockAllocator<T>>;

}  // namespace geoarc
