#include <cmath>

#include "engine/near/near_checks.h"
#include "geoarc/error.h"
#include "geoarc/intersect.h"
#include "geoarc/nearest.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

constexpr double kDegreeM = 111195.0802335329;

using Numbers = std::vector<double>;

template <class T>
Numbers all(const Column<T>& column) {
  return {column.begin(), column.end()};
}

// Places as their vertices plus their fractions.
void expect_places(const LayerPlaces& got, const Numbers& want) {
  ASSERT_EQ(got.vertex.size(), want.size());
  for (std::size_t row = 0; row < want.size(); ++row)
    EXPECT_NEAR(static_cast<double>(along(got, row)), want[row], 1e-13);
}

Passes passes_of(Engine& engine, const NearLayer& a, const NearLayer& b, double within_m,
                 double max_dt = HUGE_VAL) {
  return NearCase{"", a, b, within_m, max_dt}.near(engine);
}

TEST_P(EveryBackEnd, NearGivesEachPassOfAStorm) {
  const Passes got =
      passes_of(engine(), TestLayer("-4 0, 0 0, 4 0, -4 0 | 0 -9, 0 1"), TestLayer("0 0; 50 50"), kDegreeM);
  expect_places(got.entry, {0.75, 2.375, 4.8});
  expect_places(got.exit, {1.25, 2.625, 5});
  expect_places(got.a, {1, 2.5, 4.9});
  EXPECT_EQ(all(got.number), (Numbers{0, 1, 2}));
  EXPECT_EQ(all(got.distance_m), Numbers(3, 0));
  EXPECT_EQ(all(got.a.lon), Numbers(3, 0));
  EXPECT_EQ(got.entry.lon[2], 0);
  for (const double length_m : got.length_m) EXPECT_NEAR(length_m, 2 * kDegreeM, 1e-8);
}

TEST_P(EveryBackEnd, NearWithinNothingFindsContacts) {
  // A crossing, a touch by a vertex, an overlap over a vertex, and a line one ulp away.
  const TestLayer b("1 -1, 1.5 2; 3 1, 3 0, 4 1; 7 0, 4.5 0; 8 1e-18, 8 1");
  const TestLayer a("0 0, 5 0, 10 0");
  const Passes got = passes_of(engine(), a, b, 0);
  const Contacts contacts = intersect(engine(), a.lines(), b.lines());
  ASSERT_EQ(got.size(), 3);
  EXPECT_EQ(all(got.a.lon), all(contacts.lon));
  EXPECT_EQ(all(got.b.lon), all(contacts.lon));
  EXPECT_EQ(all(got.distance_m), Numbers(3, 0));
  EXPECT_EQ(got.length_m[0] + got.length_m[1], 0);
  EXPECT_NEAR(got.length_m[2], 2.5 * kDegreeM, 1e-8);
  EXPECT_EQ(got.entry.lon[0], got.exit.lon[0]);
}

TEST_P(EveryBackEnd, NearIncludesItsLimit) {
  const NearLayer a(TestLayer("0 0, 10 0"), {0, 10});
  const NearLayer b(TestLayer("5 1, 5 2"), {5, 6});
  for (const double max_dt : {0.0, 3.0, HUGE_VAL}) {
    const Passes got = passes_of(engine(), a, b, kDegreeM, max_dt);
    ASSERT_EQ(got.size(), 1);
    EXPECT_NEAR(got.distance_m[0], kDegreeM, 1e-8);
    EXPECT_LE(got.distance_m[0], kDegreeM);
    EXPECT_EQ(passes_of(engine(), a, b, kDegreeM - 1e-6, max_dt).size(), 0);
  }
  EXPECT_EQ(passes_of(engine(), a, b, std::nextafter(kDegreeM, 0)).size(), 0);
}

// The arc bows towards the pole, out of range of the equator, and comes back.
TEST_P(EveryBackEnd, NearFindsTwoPassesOfOnePairOfArcs) {
  const NearCase given{"", TestLayer("-30 10, 30 9"), TestLayer("-60 0, 60 0"), 10.5 * kDegreeM};
  const Passes got = given.near(engine());
  expect_passes(given, got, oracle::passes(given.problem()));
  expect_places(got.a, {0, 1});
}

TEST_P(EveryBackEnd, NearGoesByTheSameMomentUnlessTold) {
  // The second crosses the first's wake, and the third meets it head on.
  const TestLayer tracks("-1 0, 1 0; 0 -1, 0 1; 1 0, -1 0");
  const Numbers times{0, 100, 70, 170, 0, 100};
  const Passes met = near(engine(), tracks.lines(), {.within_m = 0, .measures = true, .a_times = times});
  expect_places(met.a, {0.5});
  expect_places(met.b, {4.5});
  EXPECT_EQ(all(met.distance_m), Numbers{0});
  for (const auto& [max_dt, count] : {std::pair(69.0, 1), {70.0, 3}, {HUGE_VAL, 3}})
    EXPECT_EQ(count_passes(engine(), tracks.lines(), {.max_dt = max_dt, .a_times = times}), count);
}

TEST_P(EveryBackEnd, NearTakesTheEarliestOfAConvoy) {
  const NearLayer leader(TestLayer("21 1, 21 2, 21 2.5, 21 41"), {0, 10, 15, 400});
  const NearLayer follower(TestLayer("21 0.5, 21 3, 21 40"), {5, 30, 400});
  const Passes got = passes_of(engine(), leader, follower, 2 * kDegreeM, 0);
  expect_places(got.a, {0.5});
  expect_places(got.entry, {0.5});
  expect_places(got.exit, {3});
  EXPECT_NEAR(got.distance_m[0], kDegreeM, 1e-8);
  EXPECT_EQ(passes_of(engine(), leader, follower, kDegreeM, 0).size(), 1);
}

TEST_P(EveryBackEnd, NearGivesAMooredVesselEachReturnOfAFerry) {
  const NearLayer moored(TestLayer("0 0, 0 0, 0 0"), {0, 100, 1000});
  const NearLayer ferry(TestLayer("4 0, 0 0, 4 0, 0 0 | 0 0, 4 0"), {0, 40, 80, 120, 550, 590});
  const Passes got = passes_of(engine(), moored, ferry, kDegreeM, 0);
  expect_places(got.entry, {0.3, 1 + 10.0 / 900, 1.5});
  expect_places(got.exit, {0.5, 1 + 20.0 / 900, 1 + 460.0 / 900});
  EXPECT_EQ(all(got.length_m), Numbers(3, 0));
  expect_places(passes_of(engine(), moored, ferry, kDegreeM).exit, {2});
}

TEST_P(EveryBackEnd, NearTakesAnArcOfNoDurationAsOneInstant) {
  const TestLayer spike("0 0, 9 0, 0 0, 0 9");
  const NearLayer buoy(TestLayer("0 0, 0 0"), {0, 99});
  for (const double max_dt : {0.0, HUGE_VAL}) {
    expect_places(passes_of(engine(), {spike, {5, 5, 5, 6}}, buoy, kDegreeM, max_dt).exit, {2 + 1.0 / 9});
    EXPECT_EQ(passes_of(engine(), {spike, {4, 5, 5, 6}}, buoy, kDegreeM, max_dt).size(), 2);
  }
}

// A satellite's second against a ship's month, and against one whose times run backwards.
TEST_P(EveryBackEnd, NearTimesABriefArcBesideALongOne) {
  const NearLayer satellite(TestLayer("10.31 -0.03, 10.33 0.03"), {1.7e9 + 1e6, 1.7e9 + 1e6 + 1});
  for (const double max_dt : {0.0, 0.25, 1e5}) {
    for (const NearLayer& ship : {NearLayer(TestLayer("10 0, 11 0"), {1.7e9, 1.703e9}),
                                  NearLayer(TestLayer("11 0, 10 0"), {1.703e9, 1.7e9})}) {
      for (const NearCase& given :
           {NearCase{"", ship, satellite, 2500, max_dt}, NearCase{"", satellite, ship, 2500, max_dt}}) {
        const Passes got = given.near(engine());
        ASSERT_EQ(got.size(), 1);
        expect_passes(given, got, oracle::passes(given.problem()));
      }
    }
  }
}

TEST_P(EveryBackEnd, NearPolygonsIsNoDistanceInside) {
  const ZoneLayer zone(
      "0 -5, 10 -5, 10 5, 0 5, 0 -5 | 4 -3, 8 -3, 8 3, 4 3, 4 -3 + 20 -1, 21 -1, 21 1, 20 -1");
  const Passes lines = passes_of(engine(), TestLayer("2 0, 12 0; 1.5 1; 6 0; 0 0"), zone, kDegreeM);
  expect_places(lines.entry, {0, 0.5, 2, 4});
  expect_places(lines.exit, {0.3, 0.9, 2, 4});
  EXPECT_EQ(std::vector(lines.inside.begin(), lines.inside.end()),
            (std::vector{Inside::kAInB, Inside::kNeither, Inside::kAInB, Inside::kNeither}));
  EXPECT_EQ(all(lines.b.lon), (Numbers{2, 8, 1.5, 0}));

  const Passes held = passes_of(engine(), zone, TestLayer("1.5 1, 2 1; 15 0"), 6 * kDegreeM);
  EXPECT_EQ(std::vector(held.inside.begin(), held.inside.end()),
            (std::vector{Inside::kBInA, Inside::kNeither}));
  EXPECT_EQ(all(held.a.lon), (Numbers{1.5, 10}));
}

TEST_P(EveryBackEnd, NearTakesRadiansAndOtherSpheres) {
  const TestLayer a("-1 0, 1 0", AngleUnit::kRadians);
  const Passes got = near(engine(), a.lines(), TestLayer("0 0").points(),
                          {.sphere = {2, AngleUnit::kRadians}, .within_m = 1, .measures = true});
  expect_places(got.entry, {0.25});
  EXPECT_NEAR(got.exit.lon[0], 0.5, 1e-15);
  EXPECT_NEAR(got.length_m[0], 2, 1e-15);
  expect_places(
      near(engine(), a.lines(), TestLayer("180 0").points(), {.within_m = HUGE_VAL, .measures = true}).exit,
      {1});
}

TEST_P(EveryBackEnd, NearTakesEmptyInputs) {
  const TestLayer line("0 0, 1 0");
  EXPECT_EQ(near(engine(), Lines(), line.lines(), {.within_m = 1, .measures = true}).size(), 0);
  EXPECT_EQ(near(engine(), line.lines(), Points(), {.within_m = 1, .measures = true}).size(), 0);
  EXPECT_EQ(near(engine(), Points(), {.within_m = 1}).size(), 0);
  EXPECT_EQ(count_passes(engine(), line.lines(), Polygons(), {.within_m = 1}), 0);
  EXPECT_EQ(count_passes(engine(), Polygons(), line.lines(), {.within_m = 1}), 0);
  EXPECT_EQ(all(nearest_features(engine(), line.lines(), {.k = 4}).b_feature), Numbers{kNothingInReach});
  EXPECT_EQ(nearest_features(engine(), Lines(), line.lines()).size(), 0);
}

TEST_P(EveryBackEnd, NearRefusesBadArguments) {
  const TestLayer line("0 0, 1 0");
  const Numbers times{0, 1};
  const Numbers with_nan{0, NAN};
  const Numbers too_few{0};
  for (const NearOptions& options : {NearOptions{.within_m = -1},
                                     {.within_m = NAN},
                                     {.max_dt = 0},
                                     {.max_dt = 5, .a_times = times},
                                     {.max_dt = -1, .a_times = times, .b_times = times},
                                     {.a_times = times, .b_times = with_nan},
                                     {.a_times = too_few}}) {
    EXPECT_THROW(near(engine(), line.lines(), line.lines(), options), UsageError);
  }
  EXPECT_THROW(near(engine(), line.points(), {.a_times = times}), UsageError);
  EXPECT_THROW(near(engine(), ZoneLayer("0 0, 1 0, 0 1, 0 0").polygons(), {.a_times = Numbers(4, 0)}),
               UsageError);
  EXPECT_THROW(nearest(engine(), line.points(), {.k = 0}), UsageError);
  EXPECT_THROW(on_arc(engine(), line.points(), line.lines(), {.max_dt = 1}), UsageError);
  EXPECT_THROW(intersect(engine(), Operand(line.points())), UsageError);
  const auto refusal = [&](const Operand& a, const Operand& b) {
    try {
      near(engine(), a, b, {.within_m = 1});
    } catch (const CoordinateError& error) {
      return std::pair(error.input(), error.place());
    }
    return std::pair(-1, Place{});
  };
  const TestLayer bad("0 0, 1 1; 5 5, 0 91");
  EXPECT_EQ(refusal(bad.lines(), line.lines()), std::pair(0, Place{1, 0, 1}));
  EXPECT_EQ(refusal(bad.points(), Lines()), std::pair(0, Place{3, 0, 0}));
  EXPECT_EQ(refusal(line.lines(), bad.points()), std::pair(1, Place{3, 0, 0}));
}

// The ship is nearest to the satellite's first pass, but was there at the time of the second.
TEST_P(EveryBackEnd, NearestAndOnArcTakeTheTimelyPass) {
  const TestLayer ships("0.1 0, 0.1 0");
  const TestLayer satellite("0 -1, 0 1 | 0.3 -1, 0.3 1");
  const Numbers ship_times{6000, 3000};
  const Numbers times{0, 30, 6000, 6030};
  const Feet on = on_arc(
      engine(), ships.points(), satellite.lines(),
      {.tolerance_m = 25e3, .measures = true, .max_dt = 1800, .a_times = ship_times, .b_times = times});
  EXPECT_EQ(all(on.point), Numbers{0});
  EXPECT_EQ(all(on.b_vertex), Numbers{2});
  EXPECT_EQ(all(on.side), Numbers{1});
  EXPECT_NEAR(on.distance_m[0], 0.2 * kDegreeM, 1e-8);
  EXPECT_NEAR(on.b_dist_m[0], 3 * kDegreeM, 1e-8);
  const Feet found = nearest(engine(), ships.points(), satellite.lines(),
                             {.max_dt = 1800, .a_times = ship_times, .b_times = times});
  EXPECT_EQ(all(found.b_vertex), (Numbers{2, kNothingInReach}));
}

TEST_P(EveryBackEnd, NearestRanksNeighboursButNotItself) {
  const TestLayer points("0 0, 1 0, 0 0, -1 0, 50 0");
  const Feet got = nearest(engine(), points.points(), {.within_m = 1.5 * kDegreeM, .k = 2});
  EXPECT_EQ(all(got.point), (Numbers{0, 0, 1, 1, 2, 2, 3, 3, 4}));
  EXPECT_EQ(all(got.b_feature), (Numbers{2, 1, 0, 2, 0, 1, 0, 2, kNothingInReach}));
  EXPECT_EQ(all(got.rank), (Numbers{1, 2, 1, 2, 1, 2, 1, 2, 1}));
  EXPECT_EQ(nearest(engine(), points.points(), {.k = SIZE_MAX}).size(), 20);
}

}  // namespace
}  // namespace geoarc::test
