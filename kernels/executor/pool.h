// Keeps freed blocks for reuse, so that repeating a call asks the system or the driver for nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace geoarc {

// Safe to use from several threads. Blocks keep their pool alive.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  // Small blocks come from the heap, or are cut from larger ones where the source is slow to ask.
  enum class SmallBlocks : std::uint8_t { kHeap, kCarved };

  struct Source {
    void* (*allocate)(std::size_t bytes);  // Null if there is no room.
    void (*release)(void* block, std::size_t bytes);
    void (*refuse)(std::size_t bytes);  // Throws.
    SmallBlocks small_blocks;
  };

  struct Usage {
    std::size_t allocations = 0;
    std::size_t peak_bytes = 0;
  };

  explicit Pool(const Source& source) : source_(source) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Aligned to 64 bytes. Null for none.
  std::shared_ptr<void> take(std::size_t bytes);
  void trim();

  void begin_call();
  Usage usage() const;  // Since begin_call(), not counting what was in use by then.

 private:
  struct Idle {
    void* block;
    std::uint64_t last_call;
  };

  void* find_or_allocate(std::size_t bytes);
  void* allocate(std::size_t bytes);
  void* carve(std::size_t bytes);
  void give_back(void* block, std::size_t bytes);
  void release_idle(std::uint64_t before_call);

  Source source_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Idle> idle_;
  std::size_t idle_bytes_ = 0, used_bytes_ = 0, used_before_call_ = 0, most_ever_used_ = 0;
  std::vector<void*> quarries_;
  std::size_t quarry_left_ = 0;
  std::uint64_t call_ = 0;
  Usage usage_;
};

std::shared_ptr<Pool> make_host_pool();

}  // namespace geoarc
