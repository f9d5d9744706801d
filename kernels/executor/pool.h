// Keeps freed blocks for reuse, so that repeating a call asks the system or the driver for nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

#include "geoarc/error.h"

namespace geoarc {

// A call wanted more of a pool than its limit.
class OverLimit : public std::bad_alloc {};

// The GPU has no room, or none that this engine may use.
class GpuFull : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

// Safe to use from several threads. Blocks keep their pool alive.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  // Small blocks come from the heap, or are cut from larger ones where the source is slow to ask.
  enum class SmallBlocks : std::uint8_t { kHeap, kCarved };

  struct Source {
    std::function<void*(std::size_t bytes)> allocate;  // Null if there is no room.
    void (*release)(void* block, std::size_t bytes);
    void (*refuse)(std::size_t bytes);  // Throws.
    SmallBlocks small_blocks;
    bool refuses_past_capacity;
  };

  struct Usage {
    std::size_t allocations = 0;
    std::size_t peak_bytes = 0;
  };

  explicit Pool(Source source) : source_(std::move(source)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Aligned to 64 bytes. Null for none.
  // A block for the caller, from any thread, neither counts towards a running call's limit nor is held to it.
  enum class For : std::uint8_t { kCall, kCaller };
  std::shared_ptr<void> take(std::size_t bytes, For taker = For::kCall);
  void trim();

  // Idle blocks are released to keep all that the pool holds within this.
  void set_capacity(std::size_t bytes) { capacity_ = bytes; }

  // Neither the limit nor the usage counts what was in use when the call began.
  void begin_call(std::size_t limit = SIZE_MAX);
  Usage end_call();

 private:
  struct Idle {
    void* block;
    std::uint64_t last_call;
  };

  void* find_or_allocate(std::size_t& bytes, For taker);  // Which becomes the size of the block.
  void* allocate(std::size_t bytes);
  void* carve(std::size_t bytes);
  void give_back(void* block, std::size_t bytes);
  void release_idle(std::uint64_t before_call);

  Source source_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Idle> idle_;
  std::size_t idle_bytes_ = 0, used_bytes_ = 0, used_before_call_ = 0, most_ever_used_ = 0;
  std::vector<void*> slabs_;
  std::size_t slab_left_ = 0;
  std::size_t capacity_ = SIZE_MAX, limit_ = SIZE_MAX;
  std::uint64_t call_ = 0;
  Usage usage_;
};

std::shared_ptr<Pool> make_host_pool();

}  // namespace geoarc
