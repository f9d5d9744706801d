// What batching adds to every verb, shown on intersect. The back ends with little memory check the rest.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <thread>
#include <utility>

#include "engine/intersect/intersect_checks.h"
#include "geoarc/error.h"
#include "geoarc/near.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

Engine with_memory(EngineOptions options, std::size_t bytes) {
  options.memory_bytes = bytes;
  if (options.device == Device::kGpu) options.gpu_memory_bytes = 4 * bytes;
  return Engine(options);
}

// Each row as something that can be compared and appended.
using Row = std::tuple<std::int64_t, std::int64_t, double, double>;

void append(const Contacts& contacts, std::vector<Row>& rows) {
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    rows.emplace_back(contacts.a_vertex[row], contacts.b_vertex[row], contacts.lon[row], contacts.lat[row]);
  }
}

std::vector<Row> all_rows(const TestLayer& layer) {
  Engine engine = reference_engine();
  std::vector<Row> rows;
  append(intersect(engine, layer.lines()), rows);
  return rows;
}

TEST_P(EveryBackEnd, StreamsAResultLargerThanItsMemory) {
  static const TestLayer layer = walks(1, 1200, 2, 0.1);
  static const std::vector<Row> want = all_rows(layer);
  ASSERT_GT(want.size() * sizeof(Row), 4 * kMebibyte);
  Engine engine = with_memory(GetParam().options, 2 * kMebibyte);
  std::vector<Row> got;
  intersect(engine, layer.lines(), {},
            {[&](const Contacts& batch, const FeatureRange&) { append(batch, got); }});
  EXPECT_TRUE(got == want);
  EXPECT_GT(engine.last_call().batches, 2);
  EXPECT_LE(engine.last_call().peak_bytes, (on_gpu() ? 8 : 2) * kMebibyte);
}

TEST_P(EveryBackEnd, TakesInputsLargerThanItsMemoryInTiles) {
  static const Inputs inputs{"walks", walks(2, 150, 800, 1e-4), walks(3, 150, 800, 1e-4)};
  Engine reference = reference_engine();
  static const Contacts want = inputs.intersect(reference, {.measures = true});
  ASSERT_GT(want.size(), 100);
  Engine engine = with_memory(GetParam().options, 2 * kMebibyte);
  EXPECT_EQ(first_different_column(inputs.intersect(engine, {.measures = true}), want), "");
  EXPECT_GT(engine.last_call().batches, 1);
}

TEST_P(EveryBackEnd, RunsOneFeatureThatOutgrowsItsMemory) {
  static const TestLayer layer = walks(4, 1, 300'000, 1e-4);
  static const std::vector<Row> want = all_rows(layer);
  ASSERT_GT(want.size(), 0);
  Engine engine = with_memory(GetParam().options, kMebibyte);
  std::vector<Row> got;
  append(intersect(engine, layer.lines()), got);
  EXPECT_TRUE(got == want);
}

TEST_P(EveryBackEnd, SharesAddUpToTheWholeResultInAnyOrder) {
  static const TestLayer layer = walks(5, 60, 40, 0.01);
  static const std::vector<Row> want = all_rows(layer);
  const std::vector<FeatureRange> ranges{{40, 60}, {7, 7}, {0, 1}, {1, 40}};
  const auto deal = [&](std::size_t& next) -> Shares {
    return [&] { return next < ranges.size() ? std::optional(ranges[next++]) : std::nullopt; };
  };
  std::size_t next = 0;
  std::vector<std::vector<Row>> of_share(ranges.size());
  intersect(
      engine(), layer.lines(), {},
      {[&](const Contacts& batch, const FeatureRange&) { append(batch, of_share[next - 1]); }, deal(next)});
  std::vector<Row> got;
  for (const int share : {2, 3, 1, 0}) got.insert(got.end(), of_share[share].begin(), of_share[share].end());
  EXPECT_TRUE(got == want);
  next = 0;
  EXPECT_EQ(count_contacts(engine(), layer.lines(), {}, deal(next)), count_contacts(engine(), layer.lines()));
}

// 4.3 billion vertices of which only the last few are ever touched, and so take memory.
TEST_P(EveryBackEnd, SharesSearchOneIndexWithTimes) {
  static const TestLayer layer = walks(5, 60, 40, 0.01);
  std::vector<double> times;
  for (std::size_t vertex = 0; vertex < layer.vertices.size(); ++vertex)
    times.push_back(static_cast<double>(vertex % 41));
  const auto in_sixes = [](std::int64_t& end) -> Shares {
    return [&end] {
      return end < 60 ? std::optional(FeatureRange{std::exchange(end, end + 6), end}) : std::nullopt;
    };
  };
  const IntersectOptions meeting{.max_dt = 9, .a_times = times};
  const NearOptions passing{.within_m = 20'000, .max_dt = 2, .a_times = times, .b_times = times};
  const Lines lines = layer.lines();
  std::array<std::int64_t, 3> ends{};
  ASSERT_GT(count_contacts(engine(), lines, meeting).cross, 0);
  ASSERT_GT(count_passes(engine(), lines, passing), 0);
  EXPECT_EQ(count_contacts(engine(), lines, meeting, in_sixes(ends[0])),
            count_contacts(engine(), lines, meeting));
  EXPECT_EQ(count_passes(engine(), lines, passing, in_sixes(ends[1])),
            count_passes(engine(), lines, passing));
  EXPECT_EQ(count_passes(engine(), lines, lines, passing, in_sixes(ends[2])),
            count_passes(engine(), lines, lines, passing));
}

TEST_P(EveryBackEnd, CountsVerticesPastTwoToThe32) {
  constexpr std::int64_t kHalf = (std::int64_t{1} << 31) + 5;
  const std::vector<std::int64_t> offsets{0, kHalf, 2 * kHalf, 2 * kHalf + 3, 2 * kHalf + 5};
  const std::size_t bytes = offsets.back() * sizeof(LonLat);
  void* const pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) GTEST_SKIP() << "This system reserves every page that it maps.";
  const std::shared_ptr<void> owner(pages, [&](void* mapped) { munmap(mapped, bytes); });
  const std::span vertices(static_cast<LonLat*>(pages), offsets.back());
  std::ranges::copy(TestLayer("-9 0, -5 0, 5 0; 0 -1, 0 1").vertices, vertices.begin() + 2 * kHalf);
  const Lines lines{std::span<const LonLat>(vertices), offsets};
  const auto once = [](FeatureRange range) -> Shares {
    return [next = std::optional(range)]() mutable { return std::exchange(next, std::nullopt); };
  };

  std::vector<Row> rows;
  const auto keep = [&](const Contacts& batch, const FeatureRange&) { append(batch, rows); };
  intersect(engine(), lines, {}, {keep, once({2, 3})});
  intersect(engine(), lines, TestLayer("-7 -1, -7 1").lines(), {}, {keep, once({2, 4})});
  EXPECT_EQ(rows, (std::vector<Row>{{2 * kHalf + 1, 2 * kHalf + 3, 0, 0}, {2 * kHalf, 0, -7, 0}}));
  EXPECT_EQ(Locator(lines)(2 * kHalf + 4), (Place{3, 0, 1}));
}

TEST_P(EveryBackEnd, CountsContactsPastTwoToThe32) {
  if (std::string_view(GetParam().name) != "gpu")
    GTEST_SKIP() << "Only the GPU at full speed does this in seconds.";
  constexpr int kLines = 66'000;
  TestLayer across;
  TestLayer down;
  for (int line = 0; line < kLines; ++line) {
    const double at = 10.0 * line / kLines;
    across.add_feature({{-1, at}, {11, at}});
    down.add_feature({{at, -1}, {at, 11}});
  }
  EXPECT_EQ(count_contacts(engine(), across.lines(), down.lines()).cross, std::uint64_t{kLines} * kLines);
}

TEST(Batches, RefuseAShareOutsideTheInput) {
  Engine engine;
  const TestLayer layer("0 0, 1 1");
  EXPECT_THROW(count_contacts(engine, layer.lines(), {}, [] { return FeatureRange{0, 2}; }), UsageError);
}

TEST(Batches, ReportRisingProgressOnTheCallingThread) {
  std::vector<double> fractions;
  const std::thread::id caller = std::this_thread::get_id();
  Engine engine(
      {.device = Device::kCpu, .threads = 3, .memory_bytes = kMebibyte, .progress = [&](double fraction) {
         EXPECT_EQ(std::this_thread::get_id(), caller);
         fractions.push_back(fraction);
       }});
  count_contacts(engine, walks(6, 200, 1000, 1e-4).lines());
  ASSERT_GT(fractions.size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
}

TEST_P(EveryBackEnd, CancelsInsideABatchAndGoesOnWorking) {
  static const TestLayer endless = walks(7, 100'000, 3, 0.1);  // Billions of contacts.
  EngineOptions options = GetParam().options;
  bool cancels = true;
  options.progress = [&](double) {
    if (cancels) throw std::domain_error("cancelled");
  };
  Engine engine(options);
  EXPECT_THROW(count_contacts(engine, endless.lines()), std::domain_error);
  cancels = false;
  EXPECT_EQ(count_contacts(engine, TestLayer("0 0, 2 2; 0 2, 2 0").lines()).cross, 1);
}

}  // namespace
}  // namespace geoarc::test
