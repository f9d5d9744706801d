// Results that stay on the GPU, and copies between the memories.
#include <algorithm>

#include <array>

#include "engine/src/ops/bin/jobs.h"
#include "engine/src/ops/clip/jobs.h"
#include "engine/src/ops/intersect/jobs.h"
#include "engine/src/ops/length/jobs.h"
#include "engine/src/ops/nearest/jobs.h"
#include "engine/src/ops/snap/jobs.h"
#include "geoarc/batch.h"
#include "geoarc/error.h"
#include "geoarc/validate.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

// The bytes of each column, all of which must be in this memory.
template <class Rows>
std::vector<std::string> bytes_of(Engine& engine, Rows rows, Memory memory) {
  std::vector<std::string> all;
  const auto add = [&](const auto& column) {
    EXPECT_EQ(column.memory(), memory) << "column " << all.size();
    const auto copy = engine.copy(column, Memory::kHost);
    all.emplace_back(reinterpret_cast<const char*>(copy.begin()), reinterpret_cast<const char*>(copy.end()));
  };
  std::apply([&](const auto&... columns) { (add(columns), ...); }, columns_of(rows));
  return all;
}

TEST_P(EveryBackEnd, LeavesEachVerbsRowsOnTheDevice) {
  if (!on_gpu()) GTEST_SKIP() << "Only a GPU has memory of its own.";
  EngineOptions options = GetParam().options;
  options.result_memory = Memory::kDevice;
  // With little memory, there are several batches and tiles, and the long line goes to the CPU.
  const TestLayer a = walks(1, 200, 1500, 2e-5);
  TestLayer b = walks(2, 200, 1500, 2e-5);
  b.add_feature({a.vertices.begin() + 200'000, a.vertices.begin() + 200'020});
  const TestLayer long_line = walks(3, 1, 600'000, 2e-5);
  const Points points{std::span(a.vertices).first(60'000)};
  const TestLayer few = walks(4, 20, 50, 1e-3);
  const LonLat at = a.vertices[200'000];
  TestLayer zone;
  zone.add_feature(
      {{at.lon - 9, at.lat}, {at.lon + 9, at.lat}, {at.lon, at.lat * 0.5}, {at.lon - 9, at.lat}});
  const std::vector<double> values(points.size(), 0.1);

  const auto check = [&](const char* name, const auto& call) {
    SCOPED_TRACE(name);
    Engine cpu = reference_engine();
    Engine gpu(options);
    const auto want = bytes_of(cpu, call(cpu), Memory::kHost);
    ASSERT_FALSE(want.front().empty());
    EXPECT_TRUE(bytes_of(gpu, call(gpu), Memory::kDevice) == want);
  };
  check("intersect",
        [&](Engine& on) { return intersect(on, a.lines(), b.lines(), {.measures = true, .order = true}); });
  check("one long line", [&](Engine& on) { return intersect(on, long_line.lines()); });
  check("length", [&](Engine& on) { return length(on, a.lines()); });
  check("ellipsoid", [&](Engine& on) { return length(on, few.lines(), {.ellipsoid = kWgs84}); });
  check("nearest", [&](Engine& on) { return nearest(on, points, few.lines(), {.measures = true}); });
  check("clip lines", [&](Engine& on) { return clip(on, a.lines(), Polygons{zone.lines()}); });
  check("clip points", [&](Engine& on) { return clip(on, Points{a.vertices}, Polygons{zone.lines()}); });
  check("snap", [&](Engine& on) { return snap(on, {few.vertices}, {zone.vertices}, {.distance_m = 9e3}); });
  check("bin counts", [&](Engine& on) { return bin(on, points, Grid(0.01)); });
  check("bin values", [&](Engine& on) { return bin(on, points, values, Grid(0.01)); });
  check("bin lengths", [&](Engine& on) { return bin(on, few.lines(), Grid(0.01)); });
}

TEST_P(EveryBackEnd, TakesOneCallsColumnsAsTheNextOnesInput) {
  EngineOptions options = GetParam().options;
  if (on_gpu()) options.result_memory = Memory::kDevice;
  Engine engine(options);
  const TestLayer layer("0 0, 90 0; 0 0, 0 45");
  const Column<LonLat> vertices = engine.copy(layer.vertices, options.result_memory);
  const Lines lines{vertices, layer.lines().part_offsets};
  EXPECT_EQ(lines.vertices.memory, options.result_memory);
  const Lengths lengths = length(engine, lines);
  EXPECT_EQ(total(engine, lengths.length_m).value(), lengths.total_m.value());
  EXPECT_TRUE(std::ranges::equal(engine.copy(lengths.azimuth1, Memory::kHost), std::array{90, 0}));
  EXPECT_TRUE(validate(engine, layer.lines()).passed());
}

TEST_P(EveryBackEnd, AKeptIndexFollowsItsQueriesToEitherDevice) {
  if (std::string_view(GetParam().name) != "gpu") GTEST_SKIP() << "It takes an engine that can choose.";
  Engine engine({.threads = 1});
  engine.prepare(std::size_t{1} << 40);
  const TestLayer small = walks(1, 3, 3, 0.05);
  const TestLayer large = walks(2, 1000, 1000, 2e-5);
  Engine reference = reference_engine();
  for (const TestLayer* kept : {&small, &large}) {
    const Index index(engine, kept->lines());
    for (const auto& [query, device] : {std::pair(&small, Device::kCpu), std::pair(&large, Device::kGpu)}) {
      const auto want =
          bytes_of(reference, intersect(reference, query->lines(), kept->lines()), Memory::kHost);
      int calls = 0;
      do {
        ASSERT_TRUE(bytes_of(engine, intersect(engine, query->lines(), index), Memory::kHost) == want);
      } while (engine.last_call().device != device && ++calls < 1000);
      EXPECT_EQ(engine.last_call().device, device);
    }
  }
}

TEST(Views, KeepTheirMemoryWhenTheyAreCutOrBecomeConstant) {
  double value = 0;
  const View<double> view = on_device(&value, 1);
  for (const View<double>& part : {view.first(1), view.last(1), view.subspan(0)})
    EXPECT_EQ(part.memory, Memory::kDevice);
  EXPECT_EQ(View<const double>(on_device(&value, 1)).memory, Memory::kDevice);
  EXPECT_EQ(View<const double>(Column<double>(nullptr, 0, Memory::kDevice)).memory, Memory::kDevice);
  EXPECT_EQ(View<const double>(std::vector<double>(1)).memory, Memory::kHost);
}

TEST(DeviceResults, NeedAnEngineForTheGpu) {
  EXPECT_THROW(Engine({.result_memory = Memory::kDevice}), UsageError);
  EXPECT_THROW(Engine({.device = Device::kCpu}).copy(std::vector<double>(1), Memory::kDevice), UsageError);
}

}  // namespace
}  // namespace geoarc::test
