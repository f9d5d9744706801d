#include "geoarc/memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <span>
#include <string>
#include <thread>

#include "geoarc/tracks.h"

namespace geoarc {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

class MemoryCap : public testing::Test {
 protected:
  void TearDown() override { set_memory_cap(0); }
};

std::size_t resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> kib;
  }
  return kib << 10;
}

TEST_F(MemoryCap, DataSpillsBeforeWork) {
  set_memory_cap(8192 * kMiB);
  void* held = allocate_block(2560 * kMiB);  // Never touched.
  set_memory_cap(4096 * kMiB);
  void* work = allocate_block(kMiB, BlockUse::kWork);
  EXPECT_EQ(spilled_bytes(), 0U);
  void* data = allocate_block(kMiB);
  EXPECT_EQ(spilled_bytes(), kMiB);
  free_block(data, kMiB);
  free_block(held, 2560 * kMiB);
  data = allocate_block(kMiB);
  EXPECT_EQ(spilled_bytes(), 0U);
  free_block(data, kMiB);
  free_block(work, kMiB);
}

TEST_F(MemoryCap, ResizingKeepsTheContentsOnTheHeapInMemoryAndSpilled) {
  // What other tests still hold of their work must not matter, so the cap is large, with 3 MiB left for data.
  set_memory_cap(8192 * kMiB);
  void* held = allocate_block(3069 * kMiB);
  const struct {
    std::size_t bytes;
    bool is_spilled;
  } steps[] = {{64, false},      {kMiB / 4, false}, {kMiB + 8, false}, {4 * kMiB, true},
               {5 * kMiB, true}, {kMiB, true},      {800, false},      {0, false}};
  void* block = nullptr;
  std::size_t bytes = 0;
  for (const auto& step : steps) {
    block = resize_block(block, bytes, step.bytes);
    const std::span numbers(static_cast<std::size_t*>(block), step.bytes / sizeof(std::size_t));
    const std::size_t kept = std::min(bytes, step.bytes) / sizeof(std::size_t);
    for (std::size_t index = 0; index < kept; ++index) ASSERT_EQ(numbers[index], index) << step.bytes;
    std::iota(numbers.begin(), numbers.end(), 0);
    bytes = step.bytes;
    EXPECT_EQ(spilled_bytes(), step.is_spilled ? bytes : 0);
  }
  free_block(held, 3069 * kMiB);
}

TEST_F(MemoryCap, ManySpilledBlocksKeepFewFilesOpenAndStillGrow) {
  set_memory_cap(1);
  std::vector<char*> blocks(300);
  for (char*& block : blocks) block = static_cast<char*>(allocate_block(kLeastCountedBytes));
  EXPECT_LT(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}), 290);
  *blocks.back() = 'x';
  char* grown = static_cast<char*>(resize_block(blocks.back(), kLeastCountedBytes, kMiB));
  blocks.pop_back();
  EXPECT_EQ(*grown, 'x');
  free_block(grown, kMiB);
  for (char* block : blocks) free_block(block, kLeastCountedBytes);
  EXPECT_EQ(spilled_bytes(), 0U);
}

TEST_F(MemoryCap, SpilledPagesLeaveAndComeBack) {
  set_memory_cap(1);
  const std::size_t bytes = 96 * kMiB;
  const std::size_t bound = resident_bytes() + 64 * kMiB;
  auto* block = static_cast<std::size_t*>(allocate_block(bytes));
  constexpr std::size_t kStride = 512;  // One page.
  for (std::size_t index = 0; index < bytes / sizeof(std::size_t); index += kStride) block[index] = index;
  for (int waits = 0; waits < 10'000 && resident_bytes() > bound; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_LE(resident_bytes(), bound);
  for (std::size_t index = 0; index < bytes / sizeof(std::size_t); index += kStride)
    ASSERT_EQ(block[index], index);
  free_block(block, bytes);
}

TEST_F(MemoryCap, TracksAreDealtAcrossWindows) {
  constexpr std::size_t kEach = 360'000;  // Three tracks of fixes and their times fill more than a window.
  const std::vector<LonLat> fixes(3 * kEach);
  std::vector<std::int64_t> ids(fixes.size());
  std::vector<double> times(fixes.size());
  for (std::size_t fix = 0; fix < fixes.size(); ++fix) {
    ids[fix] = static_cast<std::int64_t>(fix % 3);
    times[fix] = -static_cast<double>(fix);
  }
  set_memory_cap(1);
  const Tracks tracks = build_tracks({fixes}, ids, times);
  ASSERT_LT(window_size(fixes.size(), 16), fixes.size());
  for (std::size_t vertex = 0; vertex < fixes.size(); ++vertex)
    ASSERT_EQ(tracks.order[vertex], 3 * (kEach - 1 - vertex % kEach) + vertex / kEach);
}

}  // namespace
}  // namespace geoarc
