#include "geoarc/grid.h"

#include <cmath>
#include <tuple>
#include <utility>

#include "geoarc/error.h"
#include "kernels/ellipsoid/authalic.h"
#include "kernels/grid/cells.h"

namespace geoarc {
namespace {

// It keeps twice the ticks in 900 degrees below 2^53.
constexpr double kMaxDenominator = 4e12;

// Less than this part of a cell, left at 180 or at the pole, goes to the cell before it.
constexpr double kLeastLastCell = 1e-6;

// The first convergent of the continued fraction that rounds to `value`, or the last that is small enough.
std::pair<double, double> simplest_fraction(double value) {
  std::pair<double, double> before{0, 1};
  std::pair<double, double> best{1, 0};
  // Euclid's algorithm: std::fmod is exact.
  for (double above = value, below = 1; best.second == 0 || best.first / best.second != value;) {
    const double rest = std::fmod(above, below);
    const double whole = std::round((above - rest) / below);
    const std::pair next{whole * best.first + before.first, whole * best.second + before.second};
    if (next.second > kMaxDenominator) break;
    before = std::exchange(best, next);
    above = std::exchange(below, rest);
  }
  return best;
}

void require_valid(double cell_deg, const Box& box) {
  if (!(cell_deg >= kMinCellDeg && cell_deg <= kMaxCellDeg))
    throw UsageError("a cell's side must be from 0.000001 to 180 degrees");
  if (!(box.south >= -90 && box.south < box.north && box.north <= 90))
    throw UsageError("a box is west,south,east,north, with its south below its north and both in [-90, 90]");
  if (!(std::abs(box.west) <= 360 && std::abs(box.east) <= 360 && box.west != box.east &&
        box.west - box.east < 360)) {
    throw UsageError("a box's west and east must differ, and lie in [-360, 360]");
  }
}

// In ticks.
struct TickRange {
  double low, high;
};

TickRange ticks_of(const GridLayout& grid, std::int64_t index, double count, double half_deg) {
  const double low = static_cast<double>(index) * grid.numerator - half_deg * grid.denominator;
  return {low, static_cast<double>(index + 1) == count ? half_deg * grid.denominator : low + grid.numerator};
}

}  // namespace

Grid::Grid(double cell_deg, const Box& box) {
  require_valid(cell_deg, box);
  std::tie(layout_.numerator, layout_.denominator) = simplest_fraction(cell_deg);
  layout_.globe_columns = std::ceil(360 / cell_deg - kLeastLastCell);
  layout_.globe_rows = std::ceil(180 / cell_deg - kLeastLastCell);
  const GridView globe(layout_, AngleUnit::kDegrees);
  layout_.first_column = globe.column_of(box.west);
  layout_.first_row = globe.row_of(box.south);
  layout_.rows = globe.row_of(std::nextafter(box.north, -90)) - layout_.first_row + 1;
  const double steps = globe.column_of(std::nextafter(box.east, -720)) - layout_.first_column;
  const double width_deg = box.east - box.west + (box.east < box.west ? 360 : 0);
  // Both sides may also lie in one column because the box goes all round.
  const bool all_round = width_deg >= 360 || (steps == 0 && width_deg > 180);
  layout_.columns = all_round ? layout_.globe_columns : steps + 1 + (steps < 0 ? layout_.globe_columns : 0);
}

Box Grid::box() const {
  const CellPlace first = place(0);
  const CellPlace last = place(size() - 1);
  const double turn = last.column < first.column ? 360 * layout_.denominator : 0;
  return {
      .west = ticks_of(layout_, first.column, layout_.globe_columns, 180).low / layout_.denominator,
      .south = ticks_of(layout_, first.row, layout_.globe_rows, 90).low / layout_.denominator,
      .east = (ticks_of(layout_, last.column, layout_.globe_columns, 180).high + turn) / layout_.denominator,
      .north = ticks_of(layout_, last.row, layout_.globe_rows, 90).high / layout_.denominator};
}

CellPlace Grid::place(CellId cell) const {
  const auto whole = [](double number) { return static_cast<std::int64_t>(number); };
  const auto id = static_cast<std::int64_t>(cell);
  const std::int64_t column = whole(layout_.first_column) + id % whole(layout_.columns);
  return {.column = column - (column < whole(layout_.globe_columns) ? 0 : whole(layout_.globe_columns)),
          .row = whole(layout_.first_row) + id / whole(layout_.columns)};
}

LonLat Grid::centre(CellId cell, AngleUnit unit) const {
  const GridView grid(layout_, unit);
  const CellPlace at = place(cell);
  const TickRange lon = ticks_of(grid, at.column, grid.globe_columns, 180);
  const TickRange lat = ticks_of(grid, at.row, grid.globe_rows, 90);
  return {grid.coordinate((lon.low + lon.high) / 2), grid.coordinate((lat.low + lat.high) / 2)};
}

std::array<LonLat, 2> Grid::corners(CellId cell, AngleUnit unit) const {
  const GridView grid(layout_, unit);
  const CellPlace at = place(cell);
  const TickRange lon = ticks_of(grid, at.column, grid.globe_columns, 180);
  const TickRange lat = ticks_of(grid, at.row, grid.globe_rows, 90);
  return {LonLat{grid.coordinate(lon.low), grid.coordinate(lat.low)},
          {grid.coordinate(lon.high), grid.coordinate(lat.high)}};
}

double Grid::area_m2(CellId cell, double radius_m) const { return area_m2(cell, Sphere{radius_m}); }

double Grid::area_m2(CellId cell, const Sphere& sphere) const {
  const AuthalicSphere authalic(sphere.flattening);
  const double radius_m = sphere.radius_m * authalic.radius();
  const CellPlace at = place(cell);
  const TickRange lon = ticks_of(layout_, at.column, layout_.globe_columns, 180);
  const TickRange lat = ticks_of(layout_, at.row, layout_.globe_rows, 90);
  const auto degrees = [&](double ticks) { return widen(ticks) / widen(layout_.denominator); };
  const auto sine = [&](double ticks) {
    return sin_cos(sphere.flattening == 0 ? degrees(ticks) : authalic.latitude(degrees(ticks))).sin;
  };
  const Dd<double> height = sine(lat.high) - sine(lat.low);
  return rounded(degrees(lon.high - lon.low) * radians_per_degree() * height * widen(radius_m) *
                 widen(radius_m));
}

}  // namespace geoarc
