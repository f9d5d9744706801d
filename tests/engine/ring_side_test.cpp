#include <numeric>

#include "engine/clip/clip_checks.h"
#include "geoarc/error.h"
#include "geoarc/rings.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

std::vector<std::int64_t> held_by(Engine& engine, const TestLayer& points, const ZoneLayer& zones) {
  const PointsInZones held = clip(engine, points.points(), zones.polygons());
  return {held.point.begin(), held.point.end()};
}

// The ring from each of its vertices, both ways round.
std::vector<std::vector<LonLat>> each_start_and_winding(std::vector<LonLat> ring) {
  std::vector<std::vector<LonLat>> all;
  for (std::size_t start = 1; start < ring.size(); ++start) {
    all.push_back(ring);
    all.emplace_back(ring.rbegin(), ring.rend());
    ring.erase(ring.begin());
    ring.push_back(ring.front());
  }
  return all;
}

TEST_P(EveryBackEnd, RingsEncloseKnownSides) {
  const struct {
    const char *name, *ring, *inside, *outside;
  } cases[] = {
      {"a band of half the sphere",
       "-180 -30, -90 -30, 0 -30, 90 -30, 180 -30, 180 30, 90 30, 0 30, -90 30, -180 30, -180 -30",
       "7 0, -66 -17", "0 50, 0 -90"},
      {"the west", "-180 -90, 0 -90, 0 0, 0 90, -180 90, -180 0, -180 -90", "-90 0", "90 0"},
      {"the east", "180 -90, 0 -90, 0 0, 0 90, 180 90, 180 0, 180 -90", "90 0", "-90 0"},
      {"the equator, with a long step", "0 0, 120 0, -120 0, 0 0", "0 90", "0 -90"},
      {"wide, from pole to pole", "-100 45, 0 90, 100 45, 100 -45, 0 -90, -100 -45, -100 45", "0 0, 90 10",
       "180 0, -150 20"},
      {"arcs that bulge almost to the poles", "-170 -5, 0 -5, 170 -5, 170 5, 0 5, -170 5, -170 -5",
       "85 40, -85 -40, 0 0", "180 0, 0 20"},
      {"steps of exactly 180", "-90 10, 90 10, 90 -10, -90 -10, -90 10", "0 0, 0 80", "180 0"},
      {"a rounding short of the pole",
       "-180 89.9999999, 180 89.9999999, 180 -60, 60 -60, -60 -60, -180 -60, -180 89.9999999", "0 0",
       "0 -89"},
      {"twice round the reference point", "-80 -30, -50 -30, -65 0, -81 -31, -49 -31, -65 5, -80 -30",
       "-65 2", "-66 -17, 0 0"},
      {"twice round, across 180", "170 -10, -170 -10, 180 10, 169 -11, -169 -11, 180 15, 170 -10", "180 12",
       "180 0, 0 0"},
      {"twice round a pole", "0 80, 120 80, -120 80, 0 60, 120 60, -120 60, 0 80", "120 70", "0 90, 0 0"},
      {"wider than the map", "0 -5, 150 -5, 300 -5, 400 -5, 400 5, 300 5, 150 5, 0 5, 0 -5", "100 0",
       "20 0, 0 60"},
  };
  for (const auto& [name, text, inside, outside] : cases) {
    const TestLayer points(std::string(inside) + ", " + outside);
    std::vector<std::int64_t> want(points.vertices.size());
    std::iota(want.begin(), want.end(), 0);
    const auto first_outside = want.begin() + std::ssize(TestLayer(inside).vertices);
    for (const std::vector<LonLat>& ring : each_start_and_winding(TestLayer(text).vertices)) {
      ZoneLayer zones;
      zones.add(ZoneLayer::Starts::kZone, ring);
      SCOPED_TRACE(std::string(name) + ": " + zones.rings.text(0));
      EXPECT_EQ(held_by(engine(), points, zones), std::vector(want.begin(), first_outside));
      for (const std::int64_t point : want)
        EXPECT_EQ(ring_encloses(ring, points.vertices[point]), point < *first_outside);
      zones.inverted = {1};
      EXPECT_EQ(held_by(engine(), points, zones), std::vector(first_outside, want.end()));
    }
  }
}

TEST_P(EveryBackEnd, AwkwardZonesMatchTheOracle) {
  static const ClipCase kCase = [] {
    Random random(1);
    TestLayer lines;
    for (int point = 0; point < 40; ++point) lines.add_feature({random.position()});
    add_walks(random, {.lines = 2, .arcs_each = 1, .step_rad = 1, .spread_rad = 3}, lines);
    return ClipCase(lines, awkward_zones(random, 60));
  }();
  EXPECT_GT(kCase.holders.size(), 500U);
  kCase.check(engine());
}

TEST_P(EveryBackEnd, OneRingEnclosesWhatClipFindsFromAnyStart) {
  Random random(2);
  std::size_t inside = 0;
  for (int round = 0; round < 30; ++round) {
    TestLayer given;
    given.add_feature(scribbled_ring(random));
    TestLayer points = given;
    for (int point = 0; point < 20; ++point) points.vertices.push_back(random.position());
    if (round % 3 == 0) std::tie(given, points) = std::pair(given.in_radians(), points.in_radians());
    ZoneLayer zones;
    zones.rings.unit = given.unit;
    for (const std::vector<LonLat>& ring : each_start_and_winding(given.vertices))
      zones.add(ZoneLayer::Starts::kZone, ring);
    std::vector<std::int64_t> want;
    for (std::int64_t point = 0; point < std::ssize(points.vertices); ++point) {
      if (!ring_encloses(given.vertices, points.vertices[point], given.unit)) continue;
      want.insert(want.end(), zones.polygon_offsets.size() - 1, point);
      inside += point >= std::ssize(given.vertices) ? 1 : 0;
    }
    EXPECT_EQ(held_by(engine(), points, zones), want) << given.text(0);
  }
  EXPECT_GT(inside, 40U);
}

TEST(RingEncloses, RefusesWhatClipRefuses) {
  EXPECT_THROW(ring_encloses(TestLayer("0 0, 1 0, 1 1").vertices, {0, 0}), CoordinateError);
  EXPECT_THROW(ring_encloses(TestLayer("0 0, 180 0, 1 1, 0 0").vertices, {0, 0}), CoordinateError);
  EXPECT_THROW(ring_encloses(TestLayer("0 0, 1 0, 1 1, 0 0").vertices, {0, 91}), CoordinateError);
  EXPECT_FALSE(ring_encloses({}, {0, 0}));
}

}  // namespace
}  // namespace geoarc::test
