#include <cmath>

#include "geoarc/error.h"
#include "geoarc/nearest.h"
#include "support/back_ends.h"
#include "support/generators.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

constexpr double kDegreeM = 111195.0802335329;
constexpr double kQuarterM = 10007557.221017962;

template <class T>
std::vector<T> all(const Column<T>& column) {
  return {column.begin(), column.end()};
}

TEST_P(EveryBackEnd, NearestGivesKnownFeet) {
  const struct {
    const char *name, *point, *lines;
    std::int64_t vertex;
    double distance_m;
    LonLat foot;
    int side;
  } cases[] = {
      {"past a long meridian's end", "-45 -88", "25 88, 25 -70", 0, 2157568.266049223, {25, -70}, -1},
      {"repeated vertices, far away",
       "-122.3102 47.6634",
       "10.57846 49.8463959, 10.57846 49.8468386, 10.57846 49.8468386, 10.57846 49.8468386, "
       "10.57846 49.8472814, 10.57846 49.8472814",
       3,
       8269532.725172806,
       {10.57846, 49.8472814},
       1},
      {"centimetres from short arcs",
       "51.99999790563572 43.71656981636763",
       "52.0000243071011 43.716569742012496, 52.0000121532845 43.71656942616241, 52.0 43.7165690998572, "
       "51.999987847203 43.7165687638793",
       2,
       0.08604781509947641,
       {51.99999794655931, 43.71656904308759},
       -1},
      {"square to the start", "0 1", "0 0, 1 0", 0, kDegreeM, {0, 0}, 1},
      {"at the start", "20 10", "20 10, 21 11", 0, 0, {20, 10}, 0},
      {"inside, on the right", "5 -1", "0 0, 10 0", 0, kDegreeM, {5, 0}, -1},
      {"on the arc", "25 3", "25 0, 25 10", 0, 0, {25, 3}, 0},
      {"straight on from the end", "11 0", "0 0, 10 0", 0, kDegreeM, {10, 0}, 0},
      {"at a middle vertex", "5 0", "0 0, 5 0, 5 5", 0, 0, {5, 0}, 0},
      {"at a ring's close", "-1 0", "0 0, 5 0, 5 5, 0 0", 0, kDegreeM, {0, 0}, 0},
      {"after a repeated first vertex", "0 1", "0 0, 360 0, 0 0, 1 0", 2, kDegreeM, {0, 0}, 1},
      {"the arcs' pole", "33 90", "10 0, 20 0, 30 0", 0, kQuarterM, {10, 0}, 1},
      {"a point's antipode", "-170 -20", "10 20", 0, 2 * kQuarterM, {10, 20}, 0},
      {"opposite the middle", "-90 0", "0 0, 90 0, 180 0", 0, kQuarterM, {0, 0}, 0},
      {"across the antimeridian", "-180 1", "179 0, -179 0", 0, kDegreeM, {180, 0}, 1},
      {"between two lines", "5 0", "0 1; 5 1, 5 2; 5 -1, 5 -2", 1, kDegreeM, {5, 1}, 0},
      {"a vertex past 180", "-9 0", "350 0, 340 0", 0, kDegreeM, {-10, 0}, 0},
  };
  for (const auto& [name, point, lines, vertex, distance_m, foot, side] : cases) {
    SCOPED_TRACE(name);
    const Feet got = nearest(engine(), TestLayer(point).points(), TestLayer(lines).lines());
    ASSERT_EQ(got.size(), 1U);
    EXPECT_EQ(got.b_vertex[0], vertex);
    EXPECT_EQ(got.distance_m[0], distance_m);
    EXPECT_EQ(to_text({got.lon[0], got.lat[0]}), to_text(foot));
    EXPECT_EQ(got.side[0], side);
  }
}

TEST_P(EveryBackEnd, OnArcTakesRadiansAsExact) {
  const TestLayer point("0.513485940430929766 0.891949793450346418", AngleUnit::kRadians);
  const TestLayer arcs(
      "1.091676869248603632 1.092964656946529223, 0.070910999632570137 0.397907894678253549;"
      "0.513485940430959964 0.892362913180780204, 0.513485940430959964 0.891949846176460226",
      AngleUnit::kRadians);
  const Sphere sphere{6371110, AngleUnit::kRadians};
  EXPECT_EQ(all(on_arc(engine(), point.points(), arcs.lines(), {sphere}).b_vertex),
            std::vector<std::int64_t>{0});
  const Feet both = on_arc(engine(), point.points(), arcs.lines(), {sphere, 1, true});
  ASSERT_EQ(both.size(), 2U);
  EXPECT_NEAR(both.distance_m[0], 2.8e-9, 0.05e-9);
  EXPECT_EQ(both.b_dist_m[0], 2346662.7865886865);
  EXPECT_EQ(both.distance_m[1], 0.3359238709455676);
  EXPECT_EQ(both.b_dist_m[1], 2631.6953218930553);
  EXPECT_EQ((LonLat{both.lon[1], both.lat[1]}), arcs.vertices[3]);
}

TEST_P(EveryBackEnd, ReachIncludesItsLimit) {
  const TestLayer points("5 1, 5 0, 5 2");
  const TestLayer line("0 0, 10 0");
  const auto reached = [&](double within_m) {
    return all(nearest(engine(), points.points(), line.lines(), {.within_m = within_m}).b_vertex);
  };
  EXPECT_EQ(reached(kDegreeM), (std::vector<std::int64_t>{0, 0, kNothingInReach}));
  EXPECT_EQ(reached(std::nextafter(kDegreeM, 0)),
            (std::vector<std::int64_t>{kNothingInReach, 0, kNothingInReach}));
  EXPECT_EQ(reached(0), reached(1));
  EXPECT_EQ(on_arc(engine(), points.points(), line.lines(), {.tolerance_m = kDegreeM}).size(), 2U);
  EXPECT_EQ(on_arc(engine(), points.points(), line.lines(), {.tolerance_m = 0}).size(), 1U);
}

TEST_P(EveryBackEnd, NearestTakesEmptyInputs) {
  const TestLayer points("5 1, 6 1");
  const Feet none = nearest(engine(), points.points(), Lines{}, {.measures = true});
  EXPECT_EQ(all(none.point), (std::vector<std::int64_t>{0, 1}));
  EXPECT_EQ(all(none.b_vertex), std::vector(2, kNothingInReach));
  for (const auto& column : {none.distance_m, none.lon, none.lat, none.b_dist_m, none.b_fraction}) {
    EXPECT_TRUE(std::isnan(column[1]));
  }
  EXPECT_EQ(on_arc(engine(), points.points(), Points{}).size(), 0U);
  EXPECT_EQ(on_arc(engine(), points.points(), TestLayer("0 0, 1 0").lines()).size(), 0U);
  EXPECT_EQ(nearest(engine(), Points{}, points.lines()).size(), 0U);
}

TEST_P(EveryBackEnd, NearestTakesPointsAsTargets) {
  const TestLayer points("0 0, 10 1");
  const TestLayer targets("10 0, -170 0, 0 1, 0 -1");
  const Feet got = nearest(engine(), points.points(), targets.points());
  EXPECT_EQ(all(got.b_vertex), (std::vector<std::int64_t>{2, 0}));
  EXPECT_EQ(all(got.distance_m), std::vector(2, kDegreeM));
  EXPECT_EQ(all(on_arc(engine(), points.points(), targets.points(), {.tolerance_m = 2e5}).b_vertex),
            (std::vector<std::int64_t>{2, 3, 0}));
}

TEST_P(EveryBackEnd, NearestRefusesBadArguments) {
  const TestLayer good("0 0, 1 1");
  const auto refusal = [&](const TestLayer& points, const TestLayer& lines) {
    try {
      nearest(engine(), points.points(), lines.lines());
    } catch (const CoordinateError& error) {
      return std::pair(error.input(), error.place());
    }
    return std::pair(-1, Place{});
  };
  EXPECT_EQ(refusal(TestLayer("0 0, 1 1, 0 91, 800 0"), good), std::pair(0, Place{2, 0, 0}));
  EXPECT_EQ(refusal(good, TestLayer("0 0; 5 5, 0 0, 180 0")), std::pair(1, Place{1, 0, 1}));
  EXPECT_THROW(nearest(engine(), good.points(), good.lines(), {.within_m = -1}), UsageError);
  EXPECT_THROW(on_arc(engine(), good.points(), good.lines(), {.tolerance_m = NAN}), UsageError);
}

TEST_P(EveryBackEnd, ManyTiesGoToTheFirstArc) {
  TestLayer copies("50 50, 51 51");
  for (int copy = 0; copy < 1000; ++copy) {
    copies.add_feature(copy % 2 == 0 ? std::vector<LonLat>{{0.1, 0.3}, {1.7, 1.1}, {2, 3}}
                                     : std::vector<LonLat>{{2, 3}, {1.7, 1.1}, {0.1, 0.3}});
  }
  const TestLayer points("1 0, 3 0, 1.7 1.1");
  EXPECT_EQ(all(nearest(engine(), points.points(), copies.lines()).b_vertex),
            std::vector<std::int64_t>(3, 2));
  EXPECT_EQ(on_arc(engine(), points.points(), copies.lines()).size(), 1000U);

  // Every arc of these circles is equally far from both poles.
  std::vector<LonLat> circle;
  for (int step = 0; step <= 5760; ++step) circle.push_back({step / 16.0, 80});
  TestLayer circles;
  circles.add_feature(circle);
  circles.add_feature(circle);
  const TestLayer poles("0 90, 0 -90");
  EXPECT_EQ(all(nearest(engine(), poles.points(), circles.lines()).b_vertex),
            std::vector<std::int64_t>(2, 0));
  EXPECT_EQ(all(on_arc(engine(), poles.points(), circles.lines(), {.tolerance_m = 3e7}).b_vertex),
            (std::vector<std::int64_t>{0, 5761, 0, 5761}));
}

}  // namespace
}  // namespace geoarc::test
