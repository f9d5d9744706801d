// Of the cap, blocks in memory take up to 7/8, and those of data up to 3/8. The rest, which is never less
// than kLeastRestBytes, is for the program, the heap and the resident pages of spilled blocks.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#include "engine/src/runtime/spill_file.h"
#include "geoarc/memory.h"

namespace geoarc {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kLeastAllowanceBytes = std::size_t{16} << 20;
constexpr std::size_t kLeastRestBytes = std::size_t{104} << 20;
constexpr std::size_t kMostOpenFiles = 128;  // A process may often open no more than 1024 in all.
constexpr std::chrono::microseconds kWatchPeriod{250};

std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }
std::size_t round_up(std::size_t bytes, std::size_t step) { return (bytes + step - 1) / step * step; }
std::size_t eighths_of_cap(std::size_t eighths) { return memory_cap() / 8 * eighths; }

// Then the program, and what GDAL holds of one large feature, may take much of it.
bool is_cap_small() { return eighths_of_cap(1) < kLeastRestBytes; }

// Even the smallest cap leaves an eighth.
std::size_t most_block_bytes() {
  const std::size_t rest = std::clamp(kLeastRestBytes, eighths_of_cap(1), eighths_of_cap(7));
  return memory_cap() - rest;
}

// So much of the spilled blocks may stay resident, however near the process is to its cap.
std::size_t resident_allowance_bytes() { return std::max(kLeastAllowanceBytes, eighths_of_cap(1)); }

char* mapped(void* address) {
  if (address == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(address);
}

char* map_memory(std::size_t bytes) {
  const std::size_t slack = bytes >= kHugePageBytes ? kHugePageBytes : 0;
  char* start = mapped(mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (slack == 0) return start;
  const std::size_t lead = (slack - reinterpret_cast<std::uintptr_t>(start) % slack) % slack;
  if (lead > 0) munmap(start, lead);
  munmap(start + lead + bytes, slack - lead);
  return start + lead;
}

// Faulting in 4 KiB pages would double a first call's time.
void prefer_huge_pages(void* block, std::size_t bytes) {
  if (bytes >= kHugePageBytes) madvise(block, bytes, MADV_HUGEPAGE);
}

std::size_t resident_bytes() {
  std::size_t size = 0, pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * page_bytes();
}

// The blocks that count. Sizes are whole pages.
class Blocks {
 public:
  // Never destroyed, since blocks and the watching thread may outlast main().
  static Blocks& all() {
    static Blocks& blocks = *new Blocks;
    return blocks;
  }

  void* allocate(std::size_t bytes, BlockUse use) {
    if (const std::scoped_lock lock(mutex_); has_room(bytes, use)) {
      char* block = map_memory(bytes);
      prefer_huge_pages(block, bytes);
      enter(block, {bytes, use});
      return block;
    }
    return spill(bytes, use);
  }

  // Null if the contents must be copied instead.
  void* remap(void* block, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const Block& old = blocks_.at(block);
    if (bytes > old.bytes) {
      if (old.is_spilled ? !old.file : !has_room(bytes - old.bytes, old.use)) return nullptr;
      if (old.is_spilled) old.file->reserve(bytes);
    }
    char* moved = mapped(mremap(block, old.bytes, bytes, MREMAP_MAYMOVE));
    Block entry = remove(block);
    if (entry.file && bytes < entry.bytes) entry.file->cut_to(bytes);
    if (!entry.is_spilled) prefer_huge_pages(moved, bytes);
    entry.bytes = bytes;
    enter(moved, std::move(entry));
    return moved;
  }

  void release(void* block) {
    std::unique_lock lock(mutex_);
    const Block entry = remove(block);
    lock.unlock();
    munmap(block, entry.bytes);
  }

  std::size_t spilled_bytes() {
    const std::scoped_lock lock(mutex_);
    return spilled_bytes_;
  }

 private:
  struct Block {
    std::size_t bytes = 0;
    BlockUse use = BlockUse::kData;
    bool is_spilled = false;
    std::unique_ptr<SpillFile> file{};  // While it is open, the block can grow without a copy.
  };

  bool has_room(std::size_t bytes, BlockUse use) const {
    if (is_cap_small() && resident_bytes() + bytes + 3 * resident_allowance_bytes() > memory_cap())
      return false;
    return data_bytes_ + work_bytes_ + bytes <= most_block_bytes() &&
           (use == BlockUse::kWork || data_bytes_ + bytes <= eighths_of_cap(3));
  }

  std::size_t& total_for(const Block& block) {
    if (block.is_spilled) return spilled_bytes_;
    return block.use == BlockUse::kData ? data_bytes_ : work_bytes_;
  }

  void enter(void* block, Block entry) {
    total_for(entry) += entry.bytes;
    open_files_ += entry.file ? 1 : 0;
    blocks_.emplace(block, std::move(entry));
  }

  Block remove(void* block) {
    Block entry = std::move(blocks_.extract(block).mapped());
    total_for(entry) -= entry.bytes;
    open_files_ -= entry.file ? 1 : 0;
    return entry;
  }

  void* spill(std::size_t bytes, BlockUse use) {
    auto file = std::make_unique<SpillFile>();
    file->reserve(bytes);
    const std::scoped_lock lock(mutex_);
    if (!is_watched_) std::thread(&Blocks::watch, this).detach();
    is_watched_ = true;
    char* block = mapped(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor(), 0));
    // This makes the system use small pages, which is slower. Else one touch may make megabytes resident.
    if (is_cap_small()) madvise(block, bytes, MADV_RANDOM);
    if (use == BlockUse::kWork || open_files_ >= kMostOpenFiles) file.reset();
    enter(block, {bytes, use, true, std::move(file)});
    return block;
  }

  // Runs while anything is spilled. A dropped page keeps its contents in the system's file cache, which goes
  // to the disk only as the machine or container needs the room.
  void watch() {
    std::size_t kept_bytes = resident_bytes();  // What dropping cannot lower.
    for (;; std::this_thread::sleep_for(kWatchPeriod)) {
      const std::size_t now_bytes = resident_bytes();
      kept_bytes = std::min(kept_bytes, now_bytes);
      const std::scoped_lock lock(mutex_);
      is_watched_ = spilled_bytes_ > 0;
      if (!is_watched_) return;
      if (now_bytes <= most_block_bytes() || now_bytes - kept_bytes <= resident_allowance_bytes()) continue;
      for (const auto& [block, entry] : blocks_) {
        if (entry.is_spilled) madvise(block, entry.bytes, MADV_DONTNEED);
      }
      kept_bytes = resident_bytes();
    }
  }

  std::mutex mutex_;
  std::map<void*, Block> blocks_;
  std::size_t data_bytes_ = 0, work_bytes_ = 0, spilled_bytes_ = 0, open_files_ = 0;
  bool is_watched_ = false;
};

bool is_counted(std::size_t bytes) { return bytes >= kLeastCountedBytes; }

}  // namespace

void* allocate_block(std::size_t bytes, BlockUse use) {
  if (bytes == 0) return nullptr;
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  return is_counted(bytes) ? Blocks::all().allocate(round_up(bytes, page_bytes()), use)
                           : ::operator new(bytes);
}

void* resize_block(void* block, std::size_t bytes, std::size_t new_bytes) {
  if (new_bytes == bytes) return block;
  if (is_counted(bytes) && is_counted(new_bytes) && new_bytes <= PTRDIFF_MAX) {
    if (void* moved = Blocks::all().remap(block, round_up(new_bytes, page_bytes()))) return moved;
  }
  void* copy = allocate_block(new_bytes);
  if (bytes > 0 && new_bytes > 0) std::memcpy(copy, block, std::min(bytes, new_bytes));
  free_block(block, bytes);
  return copy;
}

void free_block(void* block, std::size_t bytes) noexcept {
  if (is_counted(bytes)) return Blocks::all().release(block);
  ::operator delete(block);
}

std::size_t spilled_bytes() { return Blocks::all().spilled_bytes(); }

std::size_t window_size(std::size_t count, std::size_t element_bytes) {
  constexpr std::size_t kMostPasses = 256;
  if (spilled_bytes() == 0) return count;
  return std::max(resident_allowance_bytes() / 2 / element_bytes, count / kMostPasses);
}

}  // namespace geoarc
