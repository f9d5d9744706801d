#include <cmath>

#include "geoarc/error.h"
#include "geoarc/nearest.h"
#include "oracle/zones.h"
#include "support/back_ends.h"
#include "support/tolerance.h"
#include "support/zone_layer.h"

namespace geoarc::test {
namespace {

using Numbers = std::vector<std::int64_t>;

template <class T>
std::vector<T> all(const Column<T>& column) {
  return {column.begin(), column.end()};
}

constexpr std::int64_t kIn = kInsidePolygon;

TEST_P(EveryBackEnd, NearestPolygonIsTheFirstAtNoDistance) {
  const ZoneLayer zones("0 0, 4 0, 4 4, 0 4, 0 0 | 1 1, 2 1, 2 2, 1 2, 1 1; 3 -1, 9 -1, 9 3, 3 3, 3 -1");
  // In the first, in both, on the first and in the second, the reverse, in the hole, and far off.
  const TestLayer points("360.5 3, 3.5 1, 4 1, 3 1, 1.1 1.5, 50 0");
  const Feet feet = nearest(engine(), points.points(), zones.polygons(), {.within_m = 1e5, .measures = true});
  EXPECT_EQ(all(feet.b_feature), (Numbers{0, 0, 0, 0, 0, kNothingInReach}));
  EXPECT_EQ(all(feet.b_vertex), (Numbers{kIn, kIn, 1, kIn, 8, kNothingInReach}));
  EXPECT_EQ(std::vector(feet.distance_m.begin(), feet.distance_m.begin() + 4), std::vector(4, 0.0));
  EXPECT_EQ((LonLat{feet.lon[0], feet.lat[0]}), (LonLat{0.5, 3}));
  EXPECT_TRUE(feet.side[0] == 0 && std::isnan(feet.b_dist_m[0]) && std::isnan(feet.b_fraction[0]));
  EXPECT_DOUBLE_EQ(feet.b_fraction[2], 0.25);

  const Index index(engine(), zones.polygons());
  const Feet to_rings = nearest(engine(), points.points(), index, {.boundary = true});
  EXPECT_EQ(all(to_rings.b_feature), (Numbers{0, 0, 0, 1, 0, 1}));
  EXPECT_TRUE(
      same_bits(to_rings.distance_m, nearest(engine(), points.points(), zones.rings.lines()).distance_m));
  EXPECT_EQ(all(on_arc(engine(), points.points(), index).point), (Numbers{2, 3}));
}

TEST_P(EveryBackEnd, NearestTellsLinesFromRingsInOneLayer) {
  // A closed line, a point, a box with a line of its own, and another line.
  ZoneLayer layer("1 0, 1 3, 20 3, 1 0; 2 2; 0 -1, 4 -1, 4 4, 0 4, 0 -1 + 30 0, 31 0; 3 -5, 3 9");
  layer.is_line = {1, 1, 0, 1, 1};
  const TestLayer points("1 1, 2 2, 3 1, 10 2.9, 30.5 1");
  const Feet feet = nearest(engine(), points.points(), layer.polygons());
  EXPECT_EQ(all(feet.b_feature), (Numbers{0, 1, 2, 0, 2}));
  EXPECT_EQ(all(feet.b_vertex), (Numbers{0, 4, kIn, 1, 10}));
  layer.is_line = {};
  EXPECT_THROW(nearest(engine(), points.points(), layer.polygons()), CoordinateError);
  EXPECT_EQ(all(nearest(engine(), points.points(), ZoneLayer().polygons()).b_feature),
            Numbers(5, kNothingInReach));
  EXPECT_EQ(nearest(engine(), Points(), ZoneLayer("0 0, 1 0, 0 1, 0 0").polygons()).size(), 0U);
}

// A point that no zone holds has the row that the rings give as lines, which other tests check.
TEST_P(EveryBackEnd, NearestPolygonAgreesWithTheOracle) {
  static Random random(3);
  static const ZoneLayer kZones = [] {
    ZoneLayer zones;
    for (int ring = 0; ring < 12; ++ring)
      zones.add(static_cast<ZoneLayer::Starts>(ring % 3), scribbled_ring(random));
    return zones;
  }();
  static const TestLayer kPoints = [] {
    TestLayer points;
    for (int i = 0; i < 300; ++i) points.vertices.push_back(random.position());
    return points.in_radians();
  }();
  static const Numbers kHolders = [] {
    Numbers holders(kPoints.vertices.size(), -1);
    for (std::int64_t zone = 3; zone >= 0; --zone) {
      const oracle::Zone exact(kZones.polygons(), zone);
      for (std::size_t i = 0; i < holders.size(); ++i) {
        if (exact.holds(oracle::unit_vector(kPoints.vertices[i], kPoints.unit))) holders[i] = zone;
      }
    }
    return holders;
  }();
  EXPECT_GT(std::ranges::count(kHolders, -1), 20);
  EXPECT_GT(std::ranges::count_if(kHolders, [](std::int64_t zone) { return zone > 0; }), 20);
  const Feet to_rings = nearest(engine(), kPoints.points(), kZones.rings.lines());
  const Index index(engine(), kZones.polygons());
  for (const Operand& zones : {Operand(kZones.polygons()), Operand(index)}) {
    std::int64_t next = 0;
    const auto take = [&](const Feet& feet, const FeatureRange&) {
      for (std::size_t row = 0; row < feet.size(); ++row, ++next) {
        ASSERT_EQ(feet.point[row], next);
        const bool is_held = kHolders[next] >= 0;
        const std::int64_t arc = to_rings.b_vertex[next];
        EXPECT_EQ(feet.b_feature[row], is_held ? kHolders[next] : Locator(kZones.rings.lines())(arc).feature);
        EXPECT_EQ(feet.b_vertex[row], is_held ? kIn : arc);
        EXPECT_EQ(feet.distance_m[row], is_held ? 0 : to_rings.distance_m[next]);
        const LonLat own = oracle::lon_lat(oracle::unit_vector(kPoints.vertices[next], kPoints.unit));
        EXPECT_TRUE(position_matches({feet.lon[row], feet.lat[row]},
                                     is_held ? own : LonLat{to_rings.lon[next], to_rings.lat[next]}));
      }
    };
    nearest(engine(), kPoints.points(), zones, {}, {take});
    EXPECT_EQ(next, std::ssize(kHolders));
  }
}

TEST(NearestPolygon, SearchesForNoPointInside) {
  Engine engine({.device = Device::kCpu, .timing = true});
  const auto searches_for = [&](const char* point) {
    nearest(engine, TestLayer(point).points(), ZoneLayer("0 0, 9 0, 0 9, 0 0").polygons());
    return had_stage(engine, "choose arcs");
  };
  EXPECT_FALSE(searches_for("1 1"));
  EXPECT_TRUE(searches_for("9 9"));
}

}  // namespace
}  // namespace geoarc::test
