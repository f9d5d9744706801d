#include <numbers>

#include "engine/clip/clip_checks.h"
#include "geoarc/error.h"
#include "geoarc/total.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

constexpr double kDegreeM = kEarthRadiusM * std::numbers::pi / 180;
constexpr const char* kSquare = "0 -5, 10 -5, 10 5, 0 5, 0 -5";

template <class T>
std::vector<T> all(const Column<T>& column) {
  return {column.begin(), column.end()};
}

TEST_P(EveryBackEnd, ClipGivesKnownLengths) {
  const struct {
    const char *name, *line, *zone;
    std::size_t visits;
    double length_m;
  } cases[] = {
      {"a seam is no exit", "170 -80, -170 -80",
       "-180 -70, -90 -70, 0 -70, 90 -70, 180 -70, 180 -90, -180 -90, -180 -70", 1, 384277.0923576637},
      {"a hole is outside", "-5 0, 15 0", "0 -5, 10 -5, 10 5, 0 5, 0 -5 | 4 -1, 6 -1, 6 1, 4 1, 4 -1", 2,
       889560.6418682633},
      {"out of a small polygon and back",
       "-106.373725 39.638846, -106.373486 39.639362, -106.368378 39.614603",
       "-106.374074 39.638593, -106.373626 39.639230, -106.373594 39.639232, -106.373366 39.638502, "
       "-106.373299 39.638459, -106.373369 39.638382, -106.374074 39.638593",
       2, 38.41285059430068},
      {"a box's diagonal across 180", "-179.9958 -47.2835, 179.9972 -47.2753",
       "179.9972 -47.2835, -179.9958 -47.2835, -179.9958 -47.2753, 179.9972 -47.2753, 179.9972 -47.2835", 1,
       1053.6734987293091},
      {"an ocean", "-5 5, 15 5",
       "-180 -60, -90 -60, 0 -60, 90 -60, 180 -60, 180 0, 180 90, -180 90, -180 0, -180 -60 | "
       "0 0, 10 0, 10 10, 0 10, 0 0",
       2, 1107741.810173022},
      {"the whole globe", "170 0, -170 0", "-180 -90, 180 -90, 180 0, 180 90, -180 90, -180 0, -180 -90", 1,
       20 * kDegreeM},
      {"the north of a flat map", "5 -10, 5 20", "-180 0, -60 0, 60 0, 180 0, 180 90, -180 90, -180 0", 1,
       20 * kDegreeM},
      {"the south of a flat map", "5 -10, 5 20", "-180 0, -60 0, 60 0, 180 0, 180 -90, -180 -90, -180 0", 1,
       10 * kDegreeM},
      {"an ocean that starts and ends at a pole", "5 -10, 5 20",
       "-180 90, -180 0, -180 -60, -60 -60, 60 -60, 180 -60, 180 0, 180 90", 1, 30 * kDegreeM},
      {"halves that meet at 180", "175 0, -175 0",
       "170 -5, 180 -5, 180 5, 170 5, 170 -5 + -180 -5, -170 -5, -170 5, -180 5, -180 -5", 1, 10 * kDegreeM},
      {"polygons that overlap", "-5 0, 25 0", "0 -5, 10 -5, 10 5, 0 5, 0 -5 + 5 -2, 15 -2, 15 2, 5 2, 5 -2",
       1, 15 * kDegreeM},
      {"never meeting the boundary", "2 0, 3 0", kSquare, 1, kDegreeM},
      {"along the west edge", "0 -9, 0 9", kSquare, 1, 10 * kDegreeM},
      {"along the east edge", "10 -9, 10 9", kSquare, 1, 10 * kDegreeM},
      {"an ulp outside an edge", "10.000000000000002 -9, 10.000000000000002 9", kSquare, 0, 0},
      {"a bounce off the outside", "-3 1, 0 0, -3 -1", kSquare, 0, 0},
      {"a bounce off the inside", "3 0, 0 0, 2 0", kSquare, 1, 5 * kDegreeM},
      {"a point", "3 0, 3 0", kSquare, 0, 0},
      {"out by 0.2 micrometre", "3 0, -1e-12 0, 2 0", kSquare, 1, (5 + 2e-12) * kDegreeM},
      {"out by 2 micrometres", "3 0, -1e-11 0, 2 0", kSquare, 2, 5 * kDegreeM},
      {"in by 0.2 micrometre", "-3 0, 1e-12 0, -2 0", kSquare, 0, 0},
      {"in by 2 micrometres", "-3 0, 1e-11 0, -2 0", kSquare, 1, 2e-11 * kDegreeM},
      {"no zones", "0 0, 1 0", "", 0, 0},
      {"no lines", "", kSquare, 0, 0},
  };
  for (const auto& [name, line, zone, visits, length_m] : cases) {
    const Visits got = clip(engine(), TestLayer(line).lines(), ZoneLayer(zone).polygons());
    EXPECT_EQ(got.size(), visits) << name;
    if (visits == 0) continue;
    EXPECT_NEAR(got.totals.length_m[0], length_m, 2 * ulp(length_m)) << name;
  }
}

TEST_P(EveryBackEnd, ClipHoldsKnownPoints) {
  const struct {
    const char *name, *points, *zone;
    std::vector<std::int64_t> inside;
  } cases[] = {
      {"two vertices at a pole",
       "119 -46.0250000000001, 0 -90, 0 -89",
       "75 -90, 75 -6, 92 -2, 114.5 -12, 131.84 -21.2025, 146.53333333333333 -29, 150 -45, 163 -45, 163 -90, "
       "75 -90",
       {0, 1}},
      {"wide, across 180", "122 13, 0 13", "85.2 42.2, -173 42.2, -173 7.5, 85.2 7.5, 85.2 42.2", {0}},
      {"the boundary", "0 0, 10 0, 10 5, 370 -5, -1e-20 0, 10.000000000000002 0", kSquare, {0, 1, 2, 3}},
      {"around a pole", "7 90, 7 -90, 7 85", "0 80, 120 80, -120 80, 0 80", {0, 2}},
      {"no points", "", kSquare, {}},
      {"no zones", "1 1", "", {}},
  };
  for (const auto& [name, points, zone, inside] : cases) {
    EXPECT_EQ(all(clip(engine(), TestLayer(points).points(), ZoneLayer(zone).polygons()).point), inside)
        << name;
  }
}

TEST_P(EveryBackEnd, ClipSaysWhereVisitsComeFrom) {
  const ZoneLayer zones(
      "0 -5, 10 -5, 10 5, 0 5, 0 -5; 10.000000000000002 -5, 20 -5, 20 5, 10.000000000000002 5, "
      "10.000000000000002 -5; 0 -1, 2 -1, 2 1, 0 1, 0 -1");
  const Visits got = clip(engine(), TestLayer("-5 0, 24 0 | 15 0, 16 0").lines(), zones.polygons());
  using enum EntryFrom;
  EXPECT_EQ(all(got.zone), (std::vector<std::uint32_t>{0, 2, 1, 1}));
  EXPECT_EQ(all(got.number), (std::vector<std::uint32_t>{0, 0, 0, 1}));
  EXPECT_EQ(all(got.entry_from), (std::vector{kOutside, kOutside, kZone, kStart}));
  EXPECT_DOUBLE_EQ(got.entry.fraction[0], 5.0 / 29);
  EXPECT_DOUBLE_EQ(got.exit.fraction[0], 15.0 / 29);
  EXPECT_DOUBLE_EQ(got.totals.in_several_m.value(), 2 * kDegreeM);
  EXPECT_DOUBLE_EQ(got.totals.in_none_m.value(), 9 * kDegreeM);
}

TEST_P(EveryBackEnd, ClipTotalsOfBatchesMergeToTheSameBits) {
  const ZoneLayer zones(kSquare);
  Total merged;
  TestLayer so_far;
  for (int i = 1; i < 20; ++i) {
    TestLayer batch;
    batch.add_feature({{-1, 0.1 * i}, {0.4 * i, 1}});
    const ZoneTotals totals = clip(engine(), batch.lines(), zones.polygons()).totals;
    merged += totals.length_m[0];
    merged += totals.rest_m[0];
    so_far.add_feature(batch.vertices);
    EXPECT_EQ(merged.value(), clip(engine(), so_far.lines(), zones.polygons()).totals.length_m[0]);
  }
}

TEST_P(EveryBackEnd, ClipCountsTimeOnTheBoundaryAsInside) {
  const TestLayer line("-1 0, 0 0, 0 0, 0 0, 10 0, 10 0, 10 0, 11 0");
  const Visits got = clip(engine(), line.lines(), ZoneLayer(kSquare).polygons());
  EXPECT_EQ(all(got.entry.vertex), std::vector<std::int64_t>{1});
  EXPECT_EQ(all(got.exit.vertex), std::vector<std::int64_t>{6});
}

TEST_P(EveryBackEnd, ClipKeepsShortVisitsOnAUnitSphere) {
  const Visits got = clip(engine(), TestLayer("-1 0, 1e-6 0").lines(), ZoneLayer(kSquare).polygons(),
                          {.radius_m = 1, .unit = AngleUnit::kRadians});
  ASSERT_EQ(got.size(), 1U);
  EXPECT_DOUBLE_EQ(got.length_m[0], 1e-6 * std::numbers::pi / 180);
  EXPECT_DOUBLE_EQ(got.exit.lon[0], got.length_m[0]);
}

TEST_P(EveryBackEnd, ClipTakesABowTieAndSaysWhereItCrosses) {
  const ZoneLayer zones("-9 -9, 9 -9, 0 9, -9 -9 | -1 -1, 1 1, 1 -1, -1 1, -1 -1; -3 0, 3 0, 0 20, -3 0");
  const Contacts crossings = ring_crossings(engine(), zones.polygons());
  EXPECT_EQ(all(crossings.a_vertex), std::vector<std::int64_t>{4});
  EXPECT_EQ(all(crossings.lon), std::vector{0.0});
  EXPECT_EQ(all(clip(engine(), TestLayer("0.9 -0.1, 0.1 -0.9").points(), zones.polygons()).point),
            std::vector<std::int64_t>{1});
}

TEST_P(EveryBackEnd, ClipRefusesBadInput) {
  const auto refusal = [&](const auto& a, const char* zones) {
    try {
      clip(engine(), a, ZoneLayer(zones).polygons());
    } catch (const CoordinateError& error) {
      return std::pair(error.input(), error.place());
    }
    return std::pair(-1, Place());
  };
  const TestLayer bad("0 0, 1 1, 1 91");
  EXPECT_EQ(refusal(bad.lines(), kSquare), std::pair(0, Place{0, 0, 2}));
  EXPECT_EQ(refusal(bad.points(), kSquare), std::pair(0, Place{2, 0, 0}));
  EXPECT_EQ(refusal(TestLayer("0 0").points(), "0 0, 1 0, 1 1, 0 0; 0 0, 1 0, 1 1"),
            std::pair(1, Place{1, 0, 2}));
  EXPECT_EQ(refusal(TestLayer("0 0").lines(), "0 0, 180 0, 1 1, 0 0"), std::pair(1, Place{0, 0, 0}));

  ZoneLayer straddling("0 0, 1 0, 1 1, 0 0; 0 0, 2 0, 2 2, 0 0");
  straddling.polygon_offsets = {0, 2};
  EXPECT_THROW(clip(engine(), TestLayer("0 0").points(), straddling.polygons()), UsageError);
}

}  // namespace
}  // namespace geoarc::test
