// Lengths of lines in cells.
#include <cmath>
#include <numeric>

#include "engine/bin_checks.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

// What docs/bin.md promises of a cut, beside the rounding of a cell's total.
constexpr double kCutErrorM = 1e-14;

struct Case {
  Case(std::string case_name, oracle::Grid cells, TestLayer lines)
      : name(std::move(case_name)),
        grid(cells),
        layer(std::move(lines)),
        want(grid.lengths_rad(layer.lines())) {}

  std::string name;
  oracle::Grid grid;
  TestLayer layer;
  std::map<oracle::RowAndColumn, oracle::Real> want;
};

void expect_lengths(Engine& engine, const Case& one) {
  SCOPED_TRACE(one.name);
  const Grid grid(one.grid.cell_deg());
  const Cells cells = bin(engine, one.layer.lines(), grid);
  ASSERT_GT(one.want.size(), 0);
  EXPECT_EQ(cells.size(), one.want.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto want = one.want.find(row_and_column(grid, cells.id[i]));
    ASSERT_TRUE(want != one.want.end()) << cells.length_m[i] << " m at " << to_text(grid.centre(cells.id[i]));
    const double want_m = (want->second * kEarthRadiusM).rounded();
    ASSERT_NEAR(cells.length_m[i], want_m, ulp(want_m) + 2 * kCutErrorM) << to_text(grid.centre(cells.id[i]));
  }
}

TEST_P(EveryBackEnd, BinCutsNamedArcsAsTheOracleDoes) {
  const struct {
    const char* name;
    oracle::Grid grid;
    const char* lines;
  } named[] = {
      {"along a meridian edge", {1, 10}, "0.3 -0.25, 0.3 0.45; -179.7 50.2, -179.7 49.9"},
      {"along the equator", {1, 10}, "-0.25 0, 0.45 0; -179.8 0, 179.7 0"},
      {"along 180", {5, 1}, "180 -12, -180 7; -180 30, 180 21"},
      {"through corners", {1, 1}, "-2 -3, 2 3; 179 1, -179 -1"},
      {"from corner to corner", {1, 10}, "0.1 0.1, 0.3 0.2, 0.1 0.4, -0.2 0.1, 0.1 0.1"},
      {"bulging from a parallel", {1, 1}, "3 45, 5 45; 3 -45, 5 -45; 7.5 -45, 7.500000001 -45"},
      {"tangent at an end", {15, 1}, "0 0, 90 45; 90 -30, 180 0; -90 60, 0 0"},
      {"all but tangent, below", {15, 1}, "5 0, 140 35.26438968275465"},
      {"all but tangent, above", {15, 1}, "5 0, 140 35.26438968275466"},
      {"in and out of a band", {5, 1}, "-70 41, 60 43; 100 -33, -80.5 -34"},
      {"over the poles", {10, 1}, "20 75, -160 62; 0 -80, 180 -70; -175 89, 5 89.5"},
      {"just past a pole", {10, 1}, "20 75, -159.99999999999997 62; 0.3 -80, -179.7 -70"},
      {"from and to the poles", {10, 1}, "123 90, 40 65; -33 -72, 0 -90; 77 90.0000001, 0 -85"},
      {"round a pole", {10, 1}, "0 89.9999999, 120 89.9999999, 240 89.9999999, 360 89.9999999"},
      {"nearly antipodal", {20, 1}, "10 20, -170.00001 -20.00001; 0 0, 179.999999 0"},
      {"an ulp across an edge",
       {1, 1},
       "24.999999999999996 9.5, 25.000000000000004 10.5; 3 9.999999999999998, 3.0000000000000004 "
       "10.000000000000002"},
      {"cells that do not divide", {7, 1}, "160 80, -165 88, 10 86; -170 -3, 170 4"},
      {"two cells", {180, 1}, "-100 5, 100 7, -20 -40"},
      {"the finest cells", {1, 1000000}, "179.999995 60.000001, -179.999993 59.999996"},
      {"parts, points and repeats", {1, 1}, "0.5 0.5, 0.5 0.5, 2.5 1.5 | 40 40 | -177.5 -1.5, -177 -1; 9 9"},
  };
  static const std::vector<Case> cases = [&] {
    std::vector<Case> made;
    for (const auto& [name, grid, lines] : named) made.emplace_back(name, grid, TestLayer(lines));
    return made;
  }();
  for (const Case& one : cases) expect_lengths(engine(), one);
}

TEST_P(EveryBackEnd, BinCutsRandomArcsAsTheOracleDoes) {
  static const std::vector<Case> cases = [] {
    Random random(21);
    std::vector<Case> made;
    for (const Lattice& lattice : kLattices)
      made.emplace_back(lattice.name, oracle::Grid{lattice.step.lon > 1 ? 15 : 1, 1},
                        lattice_lines(random, lattice, 5));
    for (int i = 0; i < 30; ++i) {
      TestLayer arc;
      const LonLat from = random.position();
      arc.add_feature({from, travel(from, random.uniform(0, 7), random.log_uniform(0.05, 3.1))});
      made.emplace_back(arc.text(0), oracle::Grid{77, 10}, i % 3 == 0 ? arc.in_radians() : arc);
    }
    return made;
  }();
  for (const Case& one : cases) expect_lengths(engine(), one);
}

TEST_P(EveryBackEnd, BinKeepsAnArcOnItsEdgeInAnyTurnOrUnit) {
  const Grid grid(0.1);
  for (const TestLayer& layer :
       {TestLayer("359.7 1.01, -0.3 1.02"), TestLayer("359.7 1.01, -0.300000000000005 1.02"),
        TestLayer("-0.005235987755982988 0.0176, -0.005235987755982988 0.0177", AngleUnit::kRadians)}) {
    const Cells cells = bin(engine(), layer.lines(), grid);
    ASSERT_EQ(cells.size(), 1);
    EXPECT_EQ(grid.centre(cells.id[0]), (LonLat{-0.25, 1.05}));
  }
}

const TestLayer& traffic() {
  static const TestLayer layer = [] {
    Random random(22);
    TestLayer made = lattice_lines(random, kLattices[6], 20);
    for (int i = 0; i < 60; ++i) made.add_feature({random.position(), random.position()});
    add_walks(random, {.lines = 10, .arcs_each = 100, .step_rad = 5e-3, .centre = {180, 88}}, made);
    return made;
  }();
  return layer;
}

TEST_P(EveryBackEnd, BinLengthsAddUpAndHaveTheSameBitsEverywhere) {
  const Grid grid(0.7);
  Engine reference = reference_engine();
  static const Cells want = bin(reference, traffic().lines(), grid);
  static const double total_m = [] {
    oracle::Real total = 0;
    const std::vector<LonLat>& vertices = traffic().vertices;
    for (std::int64_t i = 1; i < std::ssize(vertices); ++i) {
      if (std::ranges::binary_search(traffic().part_offsets, i)) continue;
      total =
          total + oracle::angle_rad(oracle::unit_vector(vertices[i - 1]), oracle::unit_vector(vertices[i]));
    }
    return (total * kEarthRadiusM).rounded();
  }();
  const Cells cells = bin(engine(), traffic().lines(), grid);
  EXPECT_TRUE(same_cells(cells, want));
  EXPECT_NEAR(std::accumulate(cells.length_m.begin(), cells.length_m.end(), 0.0L), total_m, 1e-15 * total_m);

  Bins twice(engine(), grid, Binned::kLengths);
  twice.add(traffic().lines());
  twice.merge(twice.to_bytes());
  EXPECT_TRUE(same_cells(twice.cells(kEarthRadiusM / 2), want));
}

TEST_P(EveryBackEnd, BinLengthsInABoxAreThoseOfTheGlobe) {
  const Grid globe(5);
  const Cells all = bin(engine(), traffic().lines(), globe);
  for (const Box box :
       {Box{170, -20, -165, 30}, {-10, 60, 15, 90}, {20, -90, 15, -45}, {0, 0, 360, 5}, {45, 30, 50, 35}}) {
    std::map<oracle::RowAndColumn, double> want;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto [lon, lat] = globe.centre(all.id[i]);
      const bool between =
          std::fmod(lon - box.west + 360, 360) < box.east - box.west + (box.east < box.west ? 360 : 0);
      if (between && lat > box.south && lat < box.north)
        want[row_and_column(globe, all.id[i])] = all.length_m[i];
    }
    const Grid grid(5, box);
    const Cells cells = bin(engine(), traffic().lines(), grid);
    std::map<oracle::RowAndColumn, double> got;
    for (std::size_t i = 0; i < cells.size(); ++i) got[row_and_column(grid, cells.id[i])] = cells.length_m[i];
    ASSERT_GT(want.size(), 0);
    EXPECT_EQ(got, want) << box.west;
  }
}

TEST_P(EveryBackEnd, BinRefusesBadLines) {
  for (const char* text : {"0 0, 1 1; 5 5, 10 20, -170 -20", "0 0, 1 1; 5 5, 0 91"}) {
    try {
      bin(engine(), TestLayer(text).lines(), Grid(1));
      ADD_FAILURE() << text;
    } catch (const CoordinateError& error) {
      EXPECT_EQ(error.place(), (Place{1, 0, 1}));
    }
  }
  const TestLayer far("0 0, 150 0");
  EXPECT_THROW(bin(engine(), far.lines(), Grid(1e-6)), InputError);
  EXPECT_EQ(bin(engine(), far.lines(), Grid(1e-6, {100, -1, 100.00001, 1})).size(), 10);
  EXPECT_EQ(bin(engine(), TestLayer("1 1; 2 2, 2 2").lines(), Grid(1)).size(), 0);
  EXPECT_EQ(bin(engine(), Lines{}, Grid(1)).size(), 0);
}

}  // namespace
}  // namespace geoarc::test
