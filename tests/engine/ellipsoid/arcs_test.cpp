// The calls of arc.h and batch.h on ellipsoids, against GeographicLib.
#include <cmath>

#include "geoarc/batch.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/hard_pairs.h"
#include "support/judge.h"

namespace geoarc::test {
namespace {

using Kind = ArcMeeting::Kind;

// hard_pairs(), and pairs on meridians, the equator and opposite parallels, at poles and near antipodes.
PointPairs geodesic_pairs() {
  PointPairs pairs = hard_pairs(18, 600);
  Random random(18);
  const auto add = [&](LonLat from, LonLat to) {
    pairs.from.insert(pairs.from.end(), {from, to});
    pairs.to.insert(pairs.to.end(), {to, from});
  };
  for (int i = 0; i < 40; ++i) {
    const LonLat from = random.position();
    const double lat = random.position().lat;
    const double short_of = random.log_uniform(1e-12, 5);
    add(from, {from.lon, lat});
    add({20, from.lat}, {-160, lat});
    add({20, from.lat}, {-160, std::clamp(short_of - from.lat, -90.0, 90.0)});
    add({from.lon, 0}, {random.uniform(-180, 180), 0});
    add({0, 0}, {180 - short_of, 0});
    add({0, random.log_uniform(1e-30, 1)}, {180 - short_of, random.log_uniform(1e-30, 1)});
    add({0, from.lat}, {180 - short_of, -from.lat});
    add({0, from.lat}, {180 - short_of, -from.lat * (1 - random.log_uniform(1e-14, 1e-2))});
    add(from, {random.uniform(-180, 180), i % 2 == 0 ? 90.0 : -90.0});
  }
  add({10, 20}, {-170, -20});
  add({0, 0}, {180, 0});
  add({0, 90}, {77, -90});
  add({3, 4}, {363, 4});
  return pairs;
}

TEST_P(EveryBackEnd, GeodesicDistancesAreWithin30Nanometres) {
  const auto [from, to] = geodesic_pairs();
  for (const Ellipsoid& ellipsoid : kEllipsoids) {
    std::vector<double> got(from.size());
    distance(engine(), from, to, got, ellipsoid);
    const Judge judge(ellipsoid);
    for (std::size_t i = 0; i < got.size(); ++i) {
      ASSERT_NEAR(got[i], judge.distance_m(from[i], to[i]), 30e-9)
          << to_text(from[i]) << ", " << to_text(to[i]) << " at " << ellipsoid.flattening;
      ASSERT_EQ(got[i], distance(to[i], from[i], ellipsoid));
    }
  }
}

TEST(Geodesic, AzimuthsLeadToTheOtherEnd) {
  const auto [from, to] = geodesic_pairs();
  for (const Ellipsoid& ellipsoid : kEllipsoids) {
    const Judge judge(ellipsoid);
    std::size_t refused = 0;
    for (std::size_t i = 0; i < from.size(); ++i) {
      const double length_m = distance(from[i], to[i], ellipsoid);
      if (length_m == 0) continue;
      SCOPED_TRACE(to_text(from[i]) + ", " + to_text(to[i]) + " at " + to_text(ellipsoid.flattening));
      try {
        ASSERT_LE(
            judge.distance_m(judge.travel(from[i], azimuth(from[i], to[i], ellipsoid), length_m), to[i]),
            1e-7);
        ASSERT_LE(judge.distance_m(judge.travel(to[i], final_azimuth(from[i], to[i], ellipsoid), -length_m),
                                   from[i]),
                  1e-7);
      } catch (const CoordinateError&) {
        ASSERT_GT(length_m, 19e6);
        ++refused;
      }
    }
    EXPECT_LT(refused, from.size() / 4);
  }
}

// The equator's length is exact, and the meridian's quadrant is a published constant of WGS 84.
TEST(Geodesic, KnownValues) {
  EXPECT_EQ(distance({0, 0}, {90, 0}, kWgs84), 6378137 * (M_PI / 2));
  EXPECT_NEAR(distance({0, 90}, {5, 0}, kWgs84), 10001965.7293, 1e-4);
  EXPECT_EQ(distance({180, 5}, {-180, 5}, kWgs84), 0);
  EXPECT_EQ(distance({10, 90}, {-50, 90}, kWgs84), 0);
  EXPECT_EQ(azimuth({0, 0}, {-9, 0}, kWgs84), 270);
  EXPECT_EQ(final_azimuth({0, 80}, {180, 80}, kWgs84), 180);
  EXPECT_EQ(azimuth({0, 0}, {1, 0}, kWgs84.in(AngleUnit::kRadians)), M_PI / 2);
  EXPECT_TRUE(std::isnan(azimuth({1, 2}, {361, 2}, kWgs84)));
  EXPECT_EQ(distance({1, 2}, {3, 4}, Ellipsoid{kEarthRadiusM, 0}), distance({1, 2}, {3, 4}));
  EXPECT_THROW(distance({0, 0}, {1, 1}, Ellipsoid{1, 0.021}), UsageError);
  EXPECT_THROW(distance({0, 0}, {1, 1}, Ellipsoid{1, NAN}), UsageError);
}

TEST_P(EveryBackEnd, ArcsWithTwoGeodesicsAreRefused) {
  const std::vector<LonLat> from{{0, 0}, {0, 30}, {0, 30}, {0, 30}};
  const std::vector<LonLat> to{{179.39, 0}, {179.9, -29.9}, {179.4, -30}, {179.6, -30}};
  std::vector<double> out(from.size());
  try {
    azimuth(engine(), from, to, out, kWgs84);
    FAIL();
  } catch (const CoordinateError& error) {
    EXPECT_EQ(error.place().feature, 3);
    EXPECT_NE(error.reason().find("two geodesics"), std::string::npos);
  }
  EXPECT_THROW(distance_to_arc({5, 5}, {{0, 0}, {179.41, 0}}, kWgs84), CoordinateError);
  EXPECT_THROW(azimuth({0, 10}, {180, -9}, kEllipsoids[2]), CoordinateError);
  EXPECT_EQ(azimuth({0, 10}, {180, -9}, kWgs84), 0);
}

TEST_P(EveryBackEnd, DistancesToGeodesics) {
  for (const Ellipsoid& ellipsoid : kEllipsoids) {
    const Judge judge(ellipsoid);
    Random random(5);
    std::vector<LonLat> from, to, points;
    for (int i = 0; i < 60; ++i) {
      const Segment arc{from.emplace_back(random.position()),
                        to.emplace_back(judge.travel(
                            from.back(), random.uniform(0, 360),
                            i % 2 == 0 ? random.log_uniform(1e-3, 1e7) : random.uniform(1e6, 18e6)))};
      const double fraction = random.uniform(-0.1, 1.1);
      // Some are near the geodesic's pole.
      const double away_m = i % 5 == 1 ? random.uniform(9.9e6, 10.1e6) : random.log_uniform(1e-6, 2e7);
      points.push_back(
          judge.travel(judge.along(arc, fraction), judge.azimuth_along(arc, fraction) + 90, away_m));
    }
    std::vector<double> got(points.size());
    distance_to_arc(engine(), points, {from, to}, got, ellipsoid);
    for (std::size_t i = 0; i < got.size(); ++i) {
      ASSERT_NEAR(got[i], judge.foot({from[i], to[i]}, points[i]).distance_m, 1e-7) << i;
      ASSERT_EQ(got[i], distance_to_arc(points[i], {from[i], to[i]}, ellipsoid));
    }
  }
  EXPECT_TRUE(is_on_arc({25, 3}, {{25, -40}, {25, 70}}, 0, kWgs84));
  EXPECT_FALSE(is_on_arc({25.0000001, 3}, {{25, -40}, {25, 70}}, 0.001, kWgs84));
}

TEST_P(EveryBackEnd, GeodesicsCrossAtAnyAngle) {
  for (const Ellipsoid& ellipsoid : kEllipsoids) {
    const Judge judge(ellipsoid);
    Random random(6);
    std::vector<LonLat> ends[4];
    for (int i = 0; i < 200; ++i) {
      const LonLat at = i % 9 == 0 ? LonLat{0, 90} : random.position();
      const double heading = random.uniform(0, 360);
      const double angle = i % 2 == 0 ? random.uniform(1, 179) : random.log_uniform(1e-6, 1);
      const double reach_m = i % 3 == 0 ? 9e6 : random.log_uniform(1e5, 9e6);
      for (int end = 0; end < 4; ++end) {
        // In every fourth pair, one arc stops short.
        const double way = end % 2 == 0 ? -1 : (i % 4 == 3 && end == 3 ? -0.01 : 1);
        ends[end].push_back(
            judge.travel(at, heading + (end < 2 ? 0 : angle), way * reach_m * random.uniform(0.2, 1)));
      }
    }
    std::vector<ArcMeeting> got(ends[0].size());
    intersect_arcs(engine(), {ends[0], ends[1]}, {ends[2], ends[3]}, got, ellipsoid);
    for (std::size_t i = 0; i < got.size(); ++i) {
      const Segment a{ends[0][i], ends[1][i]};
      const Segment b{ends[2][i], ends[3][i]};
      ASSERT_EQ(got[i].kind, i % 4 == 3 ? Kind::kNone : Kind::kCross) << i;
      ASSERT_EQ(got[i], intersect_arcs(a, b, ellipsoid));
      if (got[i].kind == Kind::kNone) continue;
      ASSERT_NEAR(judge.left_m(a, got[i].at), 0, kMicrometre) << i;
      ASSERT_NEAR(judge.left_m(b, got[i].at), 0, kMicrometre) << i;
    }
  }
}

TEST(Geodesic, SharedVerticesMeridiansAndTheEquatorAreExact) {
  const auto meeting = [](const Segment& a, const Segment& b) { return intersect_arcs(a, b, kWgs84); };
  EXPECT_EQ(meeting({{1, 2}, {50, 60}}, {{50, 60}, {9, -9}}), (ArcMeeting{Kind::kTouch, {50, 60}, {50, 60}}));
  EXPECT_EQ(meeting({{1, 2}, {50, 60}}, {{50, 60}, {1, 2}}), (ArcMeeting{Kind::kOverlap, {1, 2}, {50, 60}}));
  EXPECT_EQ(meeting({{25, 0}, {25, 60}}, {{25, 80}, {25, 9}}),
            (ArcMeeting{Kind::kOverlap, {25, 9}, {25, 60}}));
  EXPECT_EQ(meeting({{0, 0}, {90, 0}}, {{7, 0}, {9, 9}}), (ArcMeeting{Kind::kTouch, {7, 0}, {7, 0}}));
  EXPECT_EQ(meeting({{0, 0}, {90, 0}}, {{25, -9}, {25, 50}}), (ArcMeeting{Kind::kCross, {25, 0}, {25, 0}}));
  EXPECT_EQ(meeting({{0, 40}, {90, 50}}, {{25, -9}, {25, 80}}).at.lon, 25);
  EXPECT_EQ(meeting({{0, 0}, {20, 0}}, {{30, 0}, {40, 0}}).kind, Kind::kNone);
  // The geodesic runs 3.9 km nearer to the pole than the great circle, whose apex is at 49.879 degrees.
  EXPECT_EQ(meeting({{-45, 40}, {45, 40}}, {{0, 49.89}, {0, 60}}).kind, Kind::kCross);
  EXPECT_EQ(intersect_arcs({{-45, 40}, {45, 40}}, {{0, 49.89}, {0, 60}}).kind, Kind::kNone);
}

}  // namespace
}  // namespace geoarc::test
