#include <set>

#include "geoarc/clip.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/tolerance.h"
#include "support/zone_layer.h"

namespace geoarc::test {
namespace {

TestLayer wandering_lines(Random& random, std::size_t count) {
  TestLayer lines;
  add_walks(random, {.lines = count, .arcs_each = 3, .step_rad = 0.3, .spread_rad = 3}, lines);
  return lines;
}

TEST_P(EveryBackEnd, ClipTakesRingsInBracesForPolygons) {
  const std::vector<LonLat> ring = {{0, 0}, {2, 0}, {1, 2}, {0, 0}};
  const std::vector<std::int64_t> offsets = {0, 4};
  const std::vector<LonLat> points = {{5, 5}, {1, 1}};
  const Lines rings{ring, offsets};
  const PointsInZones held = clip(engine(), Points{points}, {rings});
  ASSERT_EQ(held.size(), 1U);
  EXPECT_EQ(held.point[0], 1);
}

// The large call in the middle refines the index's grid.
TEST_P(EveryBackEnd, ClipGivesTheSameBitsWithAKeptIndex) {
  Random random(1);
  const ZoneLayer zones = awkward_zones(random, 12);
  const Index index(engine(), zones.polygons());
  Engine reference = reference_engine();
  for (const std::size_t count : {2, 400, 3}) {
    const TestLayer lines = wandering_lines(random, count);
    const PointsInZones held = clip(engine(), lines.points(), index);
    const PointsInZones want_held = clip(reference, lines.points(), zones.polygons());
    EXPECT_TRUE(same_bits(held.point, want_held.point) && same_bits(held.zone, want_held.zone));
    const Visits got = clip(engine(), lines.lines(), index);
    const Visits want = clip(reference, lines.lines(), zones.polygons());
    EXPECT_GT(got.size(), count);
    EXPECT_TRUE(same_bits(got.zone, want.zone) && same_bits(got.length_m, want.length_m));
    EXPECT_TRUE(same_bits(got.entry.lon, want.entry.lon) &&
                same_bits(got.totals.length_m, want.totals.length_m));
  }
}

std::set<std::string> last_stages(const Engine& engine) {
  std::set<std::string> names;
  for (const StageTime& stage : engine.last_call().stages) names.insert(stage.name);
  return names;
}

TEST(ZoneIndex, IsNotBuiltAgainForSmallCalls) {
  Random random(2);
  const ZoneLayer zones = awkward_zones(random, 50);
  const TestLayer lines = wandering_lines(random, 5);
  Engine engine({.device = Device::kCpu, .timing = true});
  const Index index(engine, zones.polygons());
  EXPECT_TRUE(last_stages(engine).contains("orient rings") && last_stages(engine).contains("fill cells"));
  clip(engine, lines.lines(), index);
  EXPECT_FALSE(last_stages(engine).contains("orient rings") || last_stages(engine).contains("fill cells"));
  clip(engine, lines.points(), index);
  EXPECT_EQ(last_stages(engine),
            (std::set<std::string>{"upload", "locate points", "list holders", "download"}));
}

// Batches that indexed the zones again would see them spoilt.
TEST(ZoneIndex, ServesEveryBatch) {
  ZoneLayer zones("0 0, 9 0, 0 9, 0 0");
  zones.inverted = {0};
  const TestLayer points("1 1, 2 2, 20 20, 3 3");
  std::vector<std::int64_t> held;
  std::int64_t next = 0;
  const auto take = [&](const PointsInZones& rows, const FeatureRange&) {
    held.insert(held.end(), rows.point.begin(), rows.point.end());
    zones.inverted[0] = 1;
  };
  const auto shares = [&]() -> std::optional<FeatureRange> {
    if (++next > 4) return std::nullopt;
    return FeatureRange{next - 1, next};
  };
  Engine engine = reference_engine();
  clip(engine, points.points(), zones.polygons(), {take, shares});
  EXPECT_EQ(held, (std::vector<std::int64_t>{0, 1, 3}));
}

TEST(ZoneIndex, RefusesWhatIsNoZone) {
  Engine engine = reference_engine();
  ZoneLayer zones("0 0, 9 0, 0 9, 0 0");
  const Points points = zones.rings.points();
  EXPECT_THROW(clip(engine, points, Index(engine, {zones.rings.vertices, zones.rings.part_offsets})),
               UsageError);
  EXPECT_THROW(Index(engine, ZoneLayer("0 0, 9 0, 0 9").polygons()), CoordinateError);
  zones.is_line = {1};
  EXPECT_THROW(clip(engine, points, zones.polygons()), UsageError);
  zones.is_line = {};
  zones.inverted = {0, 0};
  EXPECT_THROW(clip(engine, points, zones.polygons()), UsageError);
}

}  // namespace
}  // namespace geoarc::test
