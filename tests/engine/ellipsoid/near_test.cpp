// near(), nearest() and on_arc() on ellipsoids, against GeographicLib.
#include <cmath>

#include "engine/src/ops/nearest/jobs.h"
#include "inputs.h"

namespace geoarc::test {
namespace {

void expect_valid(const PassChecks& found) {
  EXPECT_TRUE(passes(found.distances));
  EXPECT_TRUE(passes(found.ends));
  EXPECT_TRUE(passes(found.lengths));
  EXPECT_TRUE(passes(found.complete));
}

TEST_P(EveryBackEnd, GeodesicsPassEachOther) {
  Engine reference = reference_engine();
  Random random(21);
  int round = 0;
  for (const double within_m : {2e4, 0.0, 3.0, 1e5}) {
    SCOPED_TRACE(within_m);
    const Ellipsoid& ellipsoid = kEllipsoids[round % 3];
    const Judge judge(ellipsoid);
    const TestLayer a = routes(random, judge, kCentres[round], 5, 2e5);
    TestLayer b = routes(random, judge, kCentres[round], 4, 2e5);
    b.add_feature({kCentres[round++]});
    const NearOptions options{.sphere = ellipsoid, .within_m = within_m, .measures = true};
    const ValidateOptions audit{.query = {.sphere = ellipsoid}};
    const Passes found = near(engine(), a.lines(), b.lines(), options);
    EXPECT_TRUE(have_same_bits(found, near(reference, a.lines(), b.lines(), options)));
    EXPECT_EQ(count_passes(engine(), a.lines(), b.lines(), options), found.size());
    expect_valid(validate_passes(engine(), a.lines(), b.lines(), within_m, found, audit));
    expect_valid(validate_passes(engine(), a.lines(), within_m, near(engine(), a.lines(), options), audit));
  }
}

// On the sphere, the second is the nearer.
TEST_P(EveryBackEnd, TheNearestIsByGeodesics) {
  const TestLayer points("0 0");
  const TestLayer targets("0 1.004; 1 0");
  const Feet feet = nearest(engine(), points.points(), targets.points(), {.sphere = kWgs84, .k = 2});
  EXPECT_EQ(std::tuple(feet.b_feature[0], feet.b_feature[1]), std::tuple(0, 1));
  EXPECT_EQ(feet.distance_m[0], distance({0, 0}, {0, 1.004}, kWgs84));
  EXPECT_EQ(nearest(engine(), points.points(), targets.points(), {.sphere = kWgs84, .within_m = 111e3})
                .b_feature[0],
            kNothingInReach);
}

TEST_P(EveryBackEnd, FeetOnGeodesics) {
  Engine reference = reference_engine();
  Random random(22);
  for (int round = 0; round < 4; ++round) {
    const Ellipsoid& ellipsoid = kEllipsoids[round % 3];
    const Judge judge(ellipsoid);
    TestLayer lines;
    for (int line = 0; line < 4; ++line) {
      const auto end = [&] {
        return judge.travel(kCentres[round], random.uniform(0, 360), random.uniform(0, 4e5));
      };
      lines.add_feature({end(), end()});
    }
    const auto arc = [&](std::int64_t line) {
      return Segment{lines.vertices[2 * line], lines.vertices[2 * line + 1]};
    };
    TestLayer points;
    for (int i = 0; i < 20; ++i)
      points.add_feature(
          {i < 3 ? random.position()
                 : beside(judge, arc(i % 4), random.uniform(-0.1, 1.1), random.log_uniform(1e-5, 1e6))});
    const NearestOptions options{.sphere = ellipsoid, .measures = true};
    const Feet feet = nearest(engine(), points.points(), lines.lines(), options);
    EXPECT_TRUE(
        have_same_bits(feet, nearest(reference, points.points(), Index(reference, lines.lines()), options)));
    std::size_t on_lines = 0;
    for (std::size_t row = 0; row < feet.size(); ++row) {
      SCOPED_TRACE(to_text(points.vertices[row]) + " in round " + std::to_string(round));
      double least_m = HUGE_VAL;
      for (int line = 0; line < 4; ++line) {
        const double distance_m = judge.foot(arc(line), points.vertices[row]).distance_m;
        least_m = std::min(least_m, distance_m);
        on_lines += distance_m <= 1;
      }
      const Segment own = arc(feet.b_feature[row]);
      ASSERT_EQ(feet.b_vertex[row], 2 * feet.b_feature[row]);
      ASSERT_NEAR(feet.distance_m[row], least_m, kMicrometre);
      ASSERT_LE(judge.distance_m({feet.lon[row], feet.lat[row]}, judge.along(own, feet.b_fraction[row])),
                kMicrometre);
      ASSERT_NEAR(feet.b_dist_m[row], judge.distance_m(own.from, {feet.lon[row], feet.lat[row]}),
                  kMicrometre);
      if (least_m > 1e6) continue;
      ASSERT_NEAR(feet.b_dist_m[row],
                  judge.foot(own, points.vertices[row]).fraction * judge.distance_m(own.from, own.to), 1e-3);
      ASSERT_EQ(feet.side[row], judge.left_m(own, points.vertices[row]) > 0 ? 1 : -1);
    }
    EXPECT_EQ(
        on_arc(engine(), points.points(), lines.lines(), {.sphere = ellipsoid, .tolerance_m = 1}).size(),
        on_lines);
  }
}

TEST_P(EveryBackEnd, GeodesicPolygonsHaveInsides) {
  const Judge judge;
  const Segment border{{-10, 40}, {10, 42}};
  const ZoneLayer zone("-10 40, 10 42, 0 50, -10 40");
  TestLayer points;
  for (const double left_m : {0.002, -0.002}) points.add_feature({beside(judge, border, 0.4, left_m)});
  const Feet feet = nearest(engine(), points.points(), zone.polygons(), {.sphere = kWgs84});
  EXPECT_EQ(std::tuple(feet.b_vertex[0], feet.distance_m[0], feet.b_vertex[1]),
            std::tuple(kInsidePolygon, 0.0, 0));
  EXPECT_NEAR(feet.distance_m[1], 0.002, kMicrometre);

  const TestLayer line("-12 45, 12 46; 0 30, 1 35");
  const Passes through = near(engine(), line.lines(), zone.polygons(), {.sphere = kWgs84, .measures = true});
  ASSERT_EQ(through.size(), 1U);
  EXPECT_NEAR(through.length_m[0], clip(engine(), line.lines(), zone.polygons(), kWgs84).length_m[0],
              kMicrometre);
  const Feet of_lines = nearest_features(engine(), line.lines(), zone.polygons(), {.sphere = kWgs84});
  EXPECT_EQ(of_lines.distance_m[0], 0);
  EXPECT_NEAR(of_lines.distance_m[1], judge.foot(border, {1, 35}).distance_m, kMicrometre);
}

// Two aircraft, with times since 1970, whose doubles are 60 micrometres of flight apart.
TEST_P(EveryBackEnd, ClosestApproachOnGeodesics) {
  const Judge judge;
  const Segment a{{0, 44}, {4, 46}};
  const Segment b{{0, 46}, {4.1, 44}};
  TestLayer tracks;
  tracks.add_feature({a.from, a.to});
  tracks.add_feature({b.from, b.to});
  const std::vector<double> times{1.8e9, 1.8e9 + 1501, 1.8e9 - 20, 1.8e9 + 1487};
  const auto apart_m = [&](double fraction, double later_s) {
    return judge.distance_m(judge.along(a, fraction),
                            judge.along(b, (1501 * fraction + 20 + later_s) / 1507));
  };
  for (const double max_dt : {0.0, 5.0}) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < 80; ++step) {
      const double third = (high - low) / 3;
      if (apart_m(low + third, -max_dt) < apart_m(high - third, -max_dt)) {
        high -= third;
      } else {
        low += third;
      }
    }
    const Passes found =
        near(engine(), tracks.lines(),
             {.sphere = kWgs84, .within_m = 2e4, .measures = true, .max_dt = max_dt, .a_times = times});
    ASSERT_EQ(found.size(), 1U);
    EXPECT_NEAR(found.distance_m[0], apart_m(low, -max_dt), kMicrometre);
    EXPECT_NEAR(found.distance_m[0],
                judge.distance_m(judge.along(a, found.a.fraction[0]), judge.along(b, found.b.fraction[0])),
                kMicrometre);
    if (max_dt > 0) continue;
    EXPECT_NEAR(apart_m(found.entry.fraction[0], 0), 2e4, kMicrometre);
    EXPECT_NEAR(apart_m(found.exit.fraction[0], 0), 2e4, kMicrometre);
  }
}

}  // namespace
}  // namespace geoarc::test
