#include "kernels/executor/pool.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <new>

#include "geoarc/memory.h"

namespace geoarc {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::size_t kSmallBytes = std::size_t{128} << 10;
constexpr std::size_t kSlabBytes = std::size_t{2} << 20;

// Sizes are coarse, so that similar calls find the blocks that they need.
std::size_t block_size(std::size_t bytes) {
  if (bytes <= kSmallBytes) return std::bit_ceil(std::max<std::size_t>(bytes, 512));
  const std::size_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

static_assert(kSmallBytes >= kLeastCountedBytes, "only counted blocks are aligned");

// The heap's own aligned blocks would take a third of a tiny call's time, but ASan knows their exact ends.
std::shared_ptr<void> from_heap(std::size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return {::operator new (bytes, std::align_val_t{kAlignment}),
          [](void* block) { ::operator delete (block, std::align_val_t{kAlignment}); }};
#else
  std::size_t room = bytes + kAlignment - 1;
  const std::shared_ptr<void> block(::operator new(room), [](void* whole) { ::operator delete(whole); });
  void* start = block.get();
  return {block, std::align(kAlignment, bytes, start, room)};
#endif
}

void* allocate_on_host(std::size_t bytes) {
  try {
    return allocate_block(bytes, BlockUse::kWork);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace

Pool::~Pool() {
  trim();
  for (void* slab : slabs_) source_.release(slab, kSlabBytes);
}

std::shared_ptr<void> Pool::take(std::size_t bytes, For taker) {
  if (bytes == 0) return nullptr;
  if (bytes <= kSmallBytes && source_.small_blocks == SmallBlocks::kHeap) return from_heap(bytes);
  std::size_t size = block_size(bytes);
  void* const block = find_or_allocate(size, taker);
  return {block, [pool = shared_from_this(), size](void* returned) { pool->give_back(returned, size); }};
}

void* Pool::find_or_allocate(std::size_t& bytes, For taker) {
  const std::lock_guard lock(mutex_);
  if (taker == For::kCall && used_bytes_ + bytes - std::min(used_bytes_, used_before_call_) > limit_)
    throw OverLimit();
  void* block = nullptr;
  // The GPU fills its queues in no fixed order, so sizes vary a little from one call to the same again.
  const std::size_t largest =
      source_.small_blocks == SmallBlocks::kCarved && bytes > kSmallBytes ? 2 * bytes : bytes;
  if (const auto fit = idle_.lower_bound(bytes); fit != idle_.end() && fit->first <= largest) {
    bytes = fit->first;
    const auto found =
        std::prev(idle_.upper_bound(bytes));  // The last given back, the likeliest to be in cache.
    block = found->second.block;
    idle_.erase(found);
    idle_bytes_ -= bytes;
  } else {
    block = bytes <= kSmallBytes ? carve(bytes) : allocate(bytes);
  }
  used_bytes_ += bytes;
  if (taker == For::kCaller) used_before_call_ += bytes;
  most_ever_used_ = std::max(most_ever_used_, used_bytes_);
  usage_.peak_bytes = std::max(usage_.peak_bytes, used_bytes_ - std::min(used_bytes_, used_before_call_));
  return block;
}

void* Pool::allocate(std::size_t bytes) {
  const auto is_crowded = [&] { return used_bytes_ + idle_bytes_ + bytes > capacity_; };
  if (idle_bytes_ > 2 * most_ever_used_ || is_crowded()) release_idle(call_);
  if (is_crowded()) release_idle(std::numeric_limits<std::uint64_t>::max());
  if (is_crowded() && source_.refuses_past_capacity) source_.refuse(bytes);
  void* block = source_.allocate(bytes);
  if (block == nullptr) {
    release_idle(std::numeric_limits<std::uint64_t>::max());
    block = source_.allocate(bytes);
  }
  if (block == nullptr) source_.refuse(bytes);
  ++usage_.allocations;
  return block;
}

void* Pool::carve(std::size_t bytes) {
  if (slab_left_ < bytes) {
    slabs_.push_back(allocate(kSlabBytes));
    slab_left_ = kSlabBytes;
  }
  return static_cast<char*>(slabs_.back()) + (slab_left_ -= bytes);
}

void Pool::give_back(void* block, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  idle_.emplace(bytes, Idle{block, call_});
  idle_bytes_ += bytes;
  used_bytes_ -= bytes;
}

void Pool::release_idle(std::uint64_t before_call) {
  std::erase_if(idle_, [&](const auto& entry) {
    const auto& [bytes, idle] = entry;
    if (idle.last_call >= before_call || bytes <= kSmallBytes) return false;
    source_.release(idle.block, bytes);
    idle_bytes_ -= bytes;
    return true;
  });
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  release_idle(std::numeric_limits<std::uint64_t>::max());
}

void Pool::begin_call(std::size_t limit) {
  const std::lock_guard lock(mutex_);
  ++call_;
  limit_ = limit;
  usage_ = {};
  used_before_call_ = used_bytes_;
}

Pool::Usage Pool::end_call() {
  const std::lock_guard lock(mutex_);
  limit_ = SIZE_MAX;
  return usage_;
}

std::shared_ptr<Pool> make_host_pool() {
  return std::make_shared<Pool>(Pool::Source{.allocate = allocate_on_host,
                                             .release = free_block,
                                             .refuse = [](std::size_t) { throw std::bad_alloc(); },
                                             .small_blocks = Pool::SmallBlocks::kHeap,
                                             .refuses_past_capacity = false});
}

}  // namespace geoarc
