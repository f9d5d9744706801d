// Cells, and the counts and statistics of points and contacts in them.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "engine/bin_checks.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/device_array.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

using Counts = std::map<oracle::RowAndColumn, std::uint64_t>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();

Counts counts_of(const Grid& grid, const Cells& cells) {
  EXPECT_EQ(std::ranges::adjacent_find(cells.id, std::greater_equal()), cells.id.end());
  Counts counts;
  for (std::size_t i = 0; i < cells.size(); ++i) counts[row_and_column(grid, cells.id[i])] = cells.count[i];
  return counts;
}

TEST_P(EveryBackEnd, BinPutsKnownPointsInTheirCells) {
  const struct {
    double cell_deg;
    LonLat point, centre;
  } cases[] = {
      {0.1, {0.3, 0.7}, {0.35, 0.75}},
      {0.1, {-179.7, -89.9}, {-179.65, -89.85}},
      {0.1, {0.29999999999999993, -1e-300}, {0.25, -0.05}},
      {0.1, {359.7, -0.0}, {-0.25, 0.05}},
      {0.1, {180, 90}, {-179.95, 89.95}},
      {0.1, {-720, 90.0000005}, {0.05, 89.95}},
      {0.1, {179.99999999999997, -90.0000005}, {179.95, -89.95}},
      {1.0 / 12, {0.25, -0.25}, {7.0 / 24, -5.0 / 24}},
      {0.083333333333, {179.99999999999997, 90}, {179.9583333326137, 89.95833333297347}},
      {7, {179, 90}, {178.5, 87.5}},
      {180, {0, 0}, {90, 0}},
      {1e-6, {179.999999, 89.999999}, {179.9999995, 89.9999995}},
  };
  for (const auto& [cell_deg, point, centre] : cases) {
    SCOPED_TRACE(to_text(point) + " in cells of " + to_text(cell_deg));
    const Grid grid(cell_deg);
    const Cells cells = bin(engine(), Points{{&point, 1}}, grid);
    ASSERT_EQ(cells.size(), 1);
    const double slack = cell_deg == 0.083333333333 ? 1e-12 : 0;
    EXPECT_NEAR(grid.centre(cells.id[0]).lon, centre.lon, slack);
    EXPECT_NEAR(grid.centre(cells.id[0]).lat, centre.lat, slack);
  }
}

struct EdgePoints {
  oracle::Grid grid;
  AngleUnit unit;
  std::vector<LonLat> points{};
  Counts want{};
};

// On edges, and one double to either side.
EdgePoints edge_points(const oracle::Grid& grid, AngleUnit unit) {
  EdgePoints made{grid, unit};
  Random random(grid.denominator);
  const auto near_edge = [&](std::int64_t count, int origin_deg) {
    const int index = random.chance(0.1) ? 0 : random.integer(0, static_cast<int>(count) - 1);
    const double edge = grid.edge(index, origin_deg, unit);
    return std::nextafter(edge, edge + random.integer(-1, 1));
  };
  for (int i = 0; i < 203; ++i) {
    made.points.push_back(
        {near_edge(grid.columns(), 360 * random.integer(-1, 1) - 180), near_edge(grid.rows(), -90)});
    ++made.want[grid.cell_of(made.points.back(), unit)];
  }
  return made;
}

TEST_P(EveryBackEnd, BinAgreesWithTheOracleOnEdges) {
  static const std::vector<EdgePoints> all = [] {
    std::vector<EdgePoints> made;
    for (const oracle::Grid grid :
         {oracle::Grid{1, 10}, {1, 1000}, {1, 1000000}, {7, 10}, {1, 120}, {30, 1}, {50, 1}}) {
      for (const AngleUnit unit : {AngleUnit::kDegrees, AngleUnit::kRadians})
        made.push_back(edge_points(grid, unit));
    }
    return made;
  }();
  for (const EdgePoints& one : all) {
    const Grid grid(one.grid.cell_deg());
    EXPECT_EQ(counts_of(grid, bin(engine(), Points{one.points, one.unit}, grid)), one.want)
        << grid.cell_deg();
  }
}

TEST(Grid, BoxesAreWidenedToWholeCells) {
  const struct {
    Box given, want;
  } cases[] = {
      {{0.3, -0.7, 0.6, 0.1}, {0.3, -0.7, 0.6, 0.1}},
      {{0.31, -0.69, 0.32, -0.68}, {0.3, -0.7, 0.4, -0.6}},
      {{170, -90, -170, 90}, {170, -90, 190, 90}},
      {{170, 0, 190.3, 1}, {170, 0, 190.3, 1}},
      {{180, 0, -170, 1}, {-180, 0, -170, 1}},
      {{170, 0, -180, 1}, {170, 0, 180, 1}},
      {{0, 0, 360, 1}, {0, 0, 360, 1}},
      {{10.06, 0, 10.05, 1}, {10, 0, 370, 1}},
  };
  for (const auto& [given, want] : cases) {
    const Box got = Grid(0.1, given).box();
    EXPECT_EQ(std::tie(got.west, got.south, got.east, got.north),
              std::tie(want.west, want.south, want.east, want.north));
  }
  for (const double cell_deg : {0.0, 1e-7, 181.0, kNan}) EXPECT_THROW(Grid{cell_deg}, UsageError);
  for (const Box box : {Box{0, 5, 1, 5}, {0, 0, 0, 1}, {0, 0, 1, 91}, {kNan, 0, 1, 1}, {180, 0, -180, 1}})
    EXPECT_THROW(Grid(1, box), UsageError);
}

TEST(Grid, CellsCoverTheSphere) {
  const Grid grid(7);
  double area = 0;
  for (CellId cell = 0; cell < grid.size(); ++cell) area += grid.area_m2(cell, 2);
  EXPECT_NEAR(area, 16 * std::numbers::pi, 1e-12);
  EXPECT_DOUBLE_EQ(Grid(30, {0, 0, 30, 30}).area_m2(0, 1), std::numbers::pi / 12);
}

// Half strewn, a quarter in a town and a quarter at one spot, all away from any edge.
const std::vector<LonLat>& crowd() {
  static const std::vector<LonLat> points = [] {
    Random random(3);
    std::vector<LonLat> made(10'000, {179.5004, -3.2004});
    while (made.size() < 40'003) {
      made.push_back(random.chance(0.3) ? LonLat{random.uniform(4, 5), random.uniform(52, 53)}
                                        : random.position());
    }
    return made;
  }();
  return points;
}

TEST_P(EveryBackEnd, BinCountsLargeAndCrowdedInputs) {
  const Grid grids[] = {Grid(1), Grid(0.01), Grid(0.001), Grid(0.5, {170, -10, -170, 60})};
  for (const Grid& grid : grids) {
    const Box box = grid.box();
    const double cell_deg = grid.cell_deg();
    const auto columns = static_cast<CellId>(std::lround((box.east - box.west) / cell_deg));
    const Cells cells = bin(engine(), Points{crowd()}, grid);
    ASSERT_EQ(std::adjacent_find(cells.id.begin(), cells.id.end(), std::greater_equal()), cells.id.end());
    std::vector<std::uint64_t> want(cells.size());
    for (const auto [lon, lat] : crowd()) {
      const auto column = static_cast<CellId>(std::fmod(lon - box.west + 360, 360) / cell_deg);
      if (column >= columns || lat < box.south || lat >= box.north) continue;
      const CellId id = static_cast<CellId>((lat - box.south) / cell_deg) * columns + column;
      const CellId* found = std::lower_bound(cells.id.begin(), cells.id.end(), id);
      ASSERT_TRUE(found != cells.id.end() && *found == id) << cell_deg;
      ++want[found - cells.id.data()];
    }
    EXPECT_TRUE(same_bits(std::span(cells.count), std::span(want))) << cell_deg;
  }
  const Cells one = bin(engine(), Points{std::vector(70'001, LonLat{1, 2})}, Grid(0.01));
  EXPECT_EQ(counts_of(Grid(0.01), one), (Counts{{{9200, 18100}, 70'001}}));
}

TEST_P(EveryBackEnd, BinStatisticsAreExact) {
  const struct {
    std::vector<double> values;
    std::array<double, 4> sum_mean_min_max;
  } cases[] = {
      {{1e300, 1e-300, -1e300, kNan}, {1e-300, 1e-300 / 3, -1e300, 1e300}},
      {{0.1, 0.1, 0.1}, {0.30000000000000004, 0.1, 0.1, 0.1}},
      {{0x1p53, 1, 5e-324, 0}, {0x1p53 + 2, 0x1p51 + 0.5, 0, 0x1p53}},
      {{-3, -5e-324, 3}, {-5e-324, 0, -3, 3}},
      {{kLargest, kLargest}, {kInfinity, kLargest, kLargest, kLargest}},
      {{-kLargest, -kLargest, kLargest, -kInfinity}, {-kInfinity, -kInfinity, -kInfinity, kLargest}},
      {{kInfinity, -kInfinity}, {kNan, kNan, -kInfinity, kInfinity}},
      {{kNan, -kNan}, {kNan, kNan, kNan, kNan}},
      {{-0.0, kNan}, {0, 0, 0, 0}},
  };
  std::vector<LonLat> points;
  std::vector<double> values;
  for (const auto& one : cases) {
    values.insert(values.end(), one.values.begin(), one.values.end());
    points.resize(values.size(), {static_cast<double>(&one - cases), 0});
  }
  const Cells cells = bin(engine(), Points{points}, values, Grid(1));
  ASSERT_EQ(cells.size(), std::size(cases));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    EXPECT_EQ(cells.count[i], cases[i].values.size());
    EXPECT_TRUE(same_bits(std::array{cells.sum[i], cells.mean[i], cells.min[i], cells.max[i]},
                          cases[i].sum_mean_min_max))
        << i << ": " << cells.sum[i] << ", " << cells.mean[i];
  }
}

TEST_P(EveryBackEnd, BinSumsMatchTheOracleInAnyOrderOrBatches) {
  const Grid grid(20, {-100, -90, 180, 90});
  static const std::vector<double> values = [] {
    Random random(5);
    std::vector<double> made(crowd().size());
    for (double& value : made) value = random.uniform(-1, 1) * random.log_uniform(1e-15, 1e15);
    return made;
  }();
  static const auto want = [] {
    std::map<oracle::RowAndColumn, oracle::Real> sums;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (crowd()[i].lon < -100) continue;
      oracle::Real& sum = sums[{(crowd()[i].lat + 90) / 20, (crowd()[i].lon + 180) / 20}];
      sum = sum + values[i];
    }
    return sums;
  }();
  const Cells cells = bin(engine(), Points{DeviceArray(crowd(), on_gpu()).input()},
                          DeviceArray(values, on_gpu()).input(), grid);
  ASSERT_EQ(cells.size(), want.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const oracle::Real& sum = want.at(row_and_column(grid, cells.id[i]));
    EXPECT_EQ(cells.sum[i], sum.rounded());
    EXPECT_EQ(cells.mean[i], (sum / static_cast<double>(cells.count[i])).rounded());
  }

  Engine other = reference_engine();
  Bins here(engine(), grid, Binned::kValues);
  Bins there(other, grid, Binned::kValues);
  for (std::size_t end = values.size(), turn = 0; end > 0; end /= 3, ++turn) {
    (turn % 2 == 0 ? here : there)
        .add(Points{std::span(crowd()).first(end).subspan(end / 3)},
             std::span(values).first(end).subspan(end / 3));
  }
  here.merge(there);
  EXPECT_EQ(here.occupied_cells(), cells.size());
  EXPECT_TRUE(same_cells(here.cells(), cells));
}

TEST_P(EveryBackEnd, BinRefusesBadInputAndKeepsItsTotals) {
  for (const Grid& grid : {Grid(90), Grid(0.001, {0, 0, 180, 90})}) {
    Bins bins(engine(), grid, Binned::kCounts);
    bins.add(Points{});
    EXPECT_EQ(bins.cells().size(), 0);
    bins.add(TestLayer("1 1, 1 1").points());
    const std::vector<std::byte> bytes = bins.to_bytes();
    for (const LonLat bad : {LonLat{kNan, 0}, {0, 90.1}, {kInfinity, 0}, {-721, 0}}) {
      try {
        bins.add(Points{std::vector<LonLat>{{5, 5}, {-5, -5}, bad, {0, 100}}});
        ADD_FAILURE() << to_text(bad);
      } catch (const CoordinateError& error) {
        EXPECT_EQ(error.place().feature, 2);
      }
    }
    EXPECT_THROW(bins.add(TestLayer("0 0, 1 1").lines()), UsageError);
    EXPECT_THROW(bins.merge(Bins(engine(), Grid(2), Binned::kCounts).to_bytes()), UsageError);
    EXPECT_THROW(bins.merge(Bins(engine(), grid, Binned::kLengths).to_bytes()), UsageError);
    EXPECT_THROW(bins.merge(std::span(bytes).first(bytes.size() - 16)), InputError);
    EXPECT_THROW(bin(engine(), TestLayer("0 0, 0 91").points(), std::vector{1.0, 2.0}, grid),
                 CoordinateError);
    EXPECT_THROW(bin(engine(), TestLayer("0 0, 1 1").points(), std::vector{1.0}, grid), UsageError);
    bins.merge(bytes);
    ASSERT_EQ(bins.occupied_cells(), 1);
    EXPECT_EQ(bins.cells().count[0], 4);
  }
}

TEST_P(EveryBackEnd, BinnedContactsAreTheRowsOfIntersect) {
  Random random(11);
  TestLayer a = lattice_lines(random, kLattices[3], 12);
  add_walks(random, {.lines = 30, .arcs_each = 40, .step_rad = 2e-3, .centre = {180, 0}, .spread_rad = 0.01},
            a);
  const TestLayer b = lattice_lines(random, kLattices[3], 8, a);
  const Grid grid(0.1, {179, -1, -179, 1});
  for (const IntersectOptions& options :
       {IntersectOptions{}, {.sphere = {.unit = AngleUnit::kRadians}, .touch = false}}) {
    Bins got(engine(), grid, Binned::kCounts);
    got.add_contacts(a.lines(), options);
    got.add_contacts(a.lines(), b.lines(), options);
    std::vector<LonLat> points;
    for (const Contacts& rows :
         {intersect(engine(), a.lines(), options), intersect(engine(), a.lines(), b.lines(), options)}) {
      for (std::size_t i = 0; i < rows.size(); ++i) points.push_back({rows.lon[i], rows.lat[i]});
    }
    ASSERT_GT(got.occupied_cells(), 50);
    EXPECT_TRUE(same_cells(got.cells(), bin(engine(), Points{points, options.sphere.unit}, grid)));
  }
}

}  // namespace
}  // namespace geoarc::test
