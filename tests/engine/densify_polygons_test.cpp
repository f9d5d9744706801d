#include "geoarc/clip.h"
#include "geoarc/densify.h"
#include "geoarc/error.h"
#include "geoarc/nearest.h"
#include "oracle/flat.h"
#include "support/back_ends.h"
#include "support/tolerance.h"
#include "support/zone_layer.h"

namespace geoarc::test {
namespace {

// How many rings each polygon has, fewest first.
std::vector<std::int64_t> ring_counts(const std::vector<std::int64_t>& polygon_offsets) {
  std::vector<std::int64_t> counts;
  for (std::size_t i = 1; i < polygon_offsets.size(); ++i)
    counts.push_back(polygon_offsets[i] - polygon_offsets[i - 1]);
  std::ranges::sort(counts);
  return counts;
}

// The drawn feature must be valid, and hold the points that clip() finds in the given one, but for those
// within the tolerance of a ring. Returns how many of the points it holds.
std::size_t check_feature(Engine& engine, const ZoneLayer& zones, const Densified& dense,
                          std::int64_t feature, const TestLayer& points, double tolerance_m) {
  SCOPED_TRACE(zones.rings.text(feature));
  EXPECT_EQ(oracle::why_invalid_on_map(dense.polygons(), feature), "");
  const PointsInZones held = clip(engine, points.points(), zones.polygons());
  std::vector<bool> is_held(points.vertices.size());
  for (std::size_t row = 0; row < held.size(); ++row) {
    if (held.zone[row] == feature) is_held[held.point[row]] = true;
  }
  const Feet feet =
      nearest(engine, points.points(), TestLayer(zones.rings.text(feature), zones.rings.unit).lines());
  for (std::size_t point = 0; point < is_held.size(); ++point) {
    if (feet.distance_m[point] <= tolerance_m) continue;
    EXPECT_EQ(oracle::map_shows(dense.polygons(), feature, points.vertices[point]), is_held[point])
        << to_text(points.vertices[point]);
  }
  return std::ranges::count(is_held, true);
}

TestLayer random_points(Random& random, int count) {
  TestLayer points;
  for (int i = 0; i < count; ++i) points.vertices.push_back(random.position());
  return points;
}

// Inputs that break each rule in turn, which also shows that the oracle can tell.
TEST(DensifyPolygons, MakesInvalidOnesValid) {
  const std::pair<const char*, std::vector<std::int64_t>> cases[] = {
      {"0 0, 2 2, 2 0, 0 2, 0 0", {1, 1}},
      {"0 0, 4 0, 4 4, 2 4, 3 2, 1 2, 2 4, 0 4, 0 0", {2}},
      {"0 0, 2 0, 2 2, 2 3, 2 2, 0 0", {1}},
      {"0 0, 2 0, 2 2, 0 0 + 0 0, 2 2, 0 2, 0 0", {1}},
      {"0 0, 4 0, 4 4, 0 4, 0 0 + 2 2, 6 2, 6 6, 2 6, 2 2", {1}},
      {"0 0, 4 0, 4 4, 0 4, 0 0 + 1 1, 2 1, 2 2, 1 1", {1}},
      {"0 0, 4 0, 4 4, 0 4, 0 0 | 5 1, 6 1, 6 2, 5 1", {1, 1}},
      {"1 1, 2 1, 2 2, 1 1 | 0 0, 4 0, 4 4, 0 4, 0 0", {2}},
      {"0 0, 4 0, 4 4, 0 4, 0 0 | 0 2, 2 1, 4 2, 2 3, 0 2", {1, 1}},
      {"0 0, 4 0, 4 4, 0 4, 0 0 | 3 2, 4 1, 5 2, 4 3, 3 2", {1, 1}},
      {"1 1, 1 1, 1 1, 1 1", {}},
  };
  Engine engine = reference_engine();
  for (const auto& [text, counts] : cases) {
    const ZoneLayer zones(text);
    EXPECT_NE(oracle::why_invalid_on_map(zones.polygons(), 0), "") << text;
    const Densified dense = densify(engine, zones.polygons(), {.tolerance_m = 1e5});
    EXPECT_EQ(oracle::why_invalid_on_map(dense.polygons(), 0), "") << text;
    EXPECT_EQ(ring_counts(dense.polygon_offsets), counts) << text;
  }
}

TEST(DensifyPolygons, LeavesValidOnesAsTheyAre) {
  const ZoneLayer zones("4 4, 4 0, 0 0, 0 0, 0 4, 4 4 | 4 2, 3 1, 3 3, 4 2 + -4 0, 0 0, -2 2, -4 0");
  Engine engine = reference_engine();
  const Densified dense = densify(engine, zones.polygons(), {.tolerance_m = 1e5});
  EXPECT_EQ(dense.vertices, zones.rings.vertices);
  EXPECT_EQ(dense.polygon_offsets, zones.polygon_offsets);
}

TEST(DensifyPolygons, HealsSeamsAndSlivers) {
  const std::pair<const char*, std::vector<std::int64_t>> cases[] = {
      {"0 0, 5 0, 5 5, 0 5, 0 0 + 355 0, 360 0, 360 5, 355 5, 355 0", {1}},
      {"-30.1 0, -25 0, -25 5, -30.1 5, -30.1 0 + 325 1, 329.9 1, 329.9 9, 325 9, 325 1", {1}},
      {"0 0, 5 0, 5 9, 0 9, 0 6, 2 5, 0 3, 0 0 + 355 0, 360 0, 360 9, 355 9, 355 0", {2}},
      {"0 40, 120 40, 240 40, 360 40, 360 50, 240 50, 120 50, 0 50, 0 40", {1}},
      // The hole is inside on the flat map, but the shell's arc passes north of it.
      {"0 50, 60 50, 60 70, 0 70, 0 50 | 29 51, 31 51, 30 52, 29 51", {1, 1}},
      // A hole across 180 and one that touches both it and the shell cut off a corner.
      {"170 0, 190 0, 190 9, 170 9, 170 0 | 178 4, 182 3, 182 5, 178 4 | 178 4, 174 3, 170 0, 178 4",
       {1, 1, 1}},
      // The sides are 100 m apart, and the longer one is drawn with kilometres of error.
      {"0 50, 10 50, 5 50.1065, 0 50", {1}},
  };
  Engine engine = reference_engine();
  Random random(1);
  const TestLayer points = random_points(random, 50);
  for (const auto& [text, counts] : cases) {
    const ZoneLayer zones(text);
    const Densified dense = densify(engine, zones.polygons(), {.tolerance_m = 3e4});
    check_feature(engine, zones, dense, 0, points, 3e4);
    EXPECT_EQ(ring_counts(dense.polygon_offsets), counts) << text;
  }
}

TEST(DensifyPolygons, PlacesCrossingsOnTheInput) {
  Engine engine = reference_engine();
  const ZoneLayer bow_tie("0 0, 4 0, 1 -1, 1 1, 0 0");
  const Densified dense = densify(engine, bow_tie.polygons(), {.tolerance_m = 1e5});
  std::vector<double> places;
  for (std::size_t i = 0; i < dense.vertices.size(); ++i) {
    if (dense.vertices[i] == LonLat{1, 0})
      places.push_back(dense.source_vertex[i] + dense.source_fraction[i]);
  }
  ASSERT_GE(places.size(), 2U);
  for (const double place : places) EXPECT_TRUE(place == 0.25 || place == 2.5) << place;
  EXPECT_THROW(densify(engine, bow_tie.polygons(), {.tolerance_m = 1e5, .max_added = 0}), InputError);
}

TEST(DensifyPolygons, DrawsValidPolygonsOnTheSideThatClipTakes) {
  Engine engine = reference_engine();
  std::size_t held = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    ZoneLayer zones = awkward_zones(random, 10);
    TestLayer points = random_points(random, 30);
    if (seed % 4 == 3)
      std::tie(zones.rings, points) = std::pair(zones.rings.in_radians(), points.in_radians());
    const DensifyOptions options{.sphere = {.unit = points.unit},
                                 .tolerance_m = random.log_uniform(5e4, 6e5)};
    const Densified dense = densify(engine, zones.polygons(), options);
    for (std::int64_t feature = 0; feature < 10; ++feature)
      held += check_feature(engine, zones, dense, feature, points, options.tolerance_m);
  }
  EXPECT_GT(held, 1500U);
}

// Each rounded crossing of such rings makes new ones.
TEST(DensifyPolygons, UnitesCopiesThatDifferByRounding) {
  Engine engine = reference_engine();
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const std::vector<LonLat> ring = scribbled_ring(random);
    ZoneLayer zones;
    for (int copy = 0; copy < 4; ++copy) {
      std::vector<LonLat> moved = ring;
      for (LonLat& at : moved)
        at = {at.lon + random.uniform(-1e-13, 1e-13), at.lat + random.uniform(-1e-13, 1e-13)};
      moved.back() = moved.front();
      zones.add(copy == 0 ? ZoneLayer::Starts::kZone : ZoneLayer::Starts::kPolygon, moved);
    }
    const Densified dense = densify(engine, zones.polygons(), {.tolerance_m = 5e5, .max_added = 100'000});
    check_feature(engine, zones, dense, 0, random_points(random, 30), 5e5);
  }
}

TEST_P(EveryBackEnd, DensifiedPolygonsHaveTheSameBits) {
  Random random(7);
  const ZoneLayer zones = awkward_zones(random, 100);
  Engine reference = reference_engine();
  const Densified got = densify(engine(), zones.polygons(), {.tolerance_m = 1e4});
  const Densified want = densify(reference, zones.polygons(), {.tolerance_m = 1e4});
  EXPECT_TRUE(same_bits(got.vertices, want.vertices) && same_bits(got.source_fraction, want.source_fraction));
  EXPECT_EQ(got.source_vertex, want.source_vertex);
  EXPECT_EQ(got.polygon_offsets, want.polygon_offsets);
}

}  // namespace
}  // namespace geoarc::test
