// Two longitude-latitude grids share the products of what their axes share.
#include <vector>

#include "engine/src/ops/overlay/pipeline/rows.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// What a column of A shares with one of B, in degrees, or a row with a row, in the sine of the latitude.
struct AxisOverlap {
  int a, b;
  Dd<double> size;
};

// Of the intervals between rising values. Latitudes near a pole are compared as such, since their sines may
// tie.
template <class AValue, class BValue, class Size>
void add_overlaps(int a_count, const AValue& a_value, int b_count, const BValue& b_value, const Size& size,
                  std::vector<AxisOverlap>& overlaps) {
  for (int a = 0, b = 0; a < a_count && b < b_count;) {
    const bool a_starts_later = is_below(b_value(b), a_value(a));
    const bool a_ends_first = is_below(a_value(a + 1), b_value(b + 1));
    if (is_below(a_starts_later ? a_value(a) : b_value(b), a_ends_first ? a_value(a + 1) : b_value(b + 1)))
      overlaps.push_back(
          {a, b,
           size(a_ends_first, (a_ends_first ? a : b) + 1) - size(a_starts_later, a_starts_later ? a : b)});
    ++(a_ends_first ? a : b);
  }
}

LonLatGridView view_on_host(const GridAxes& axes) {
  return {axes.shape, axes.meridians.data(), axes.parallels.data(), axes.sines.data()};
}

std::vector<AxisOverlap> column_overlaps(const LonLatGridView& a, const LonLatGridView& b) {
  std::vector<AxisOverlap> overlaps;
  const Dd<double> b_west = wrap_degrees(two_sum(b.west_deg, -a.west_deg));
  for (const double turn : {-360.0, 0.0, 360.0}) {
    const auto in_a = [&](int column) { return a.meridian(column); };
    const auto in_b = [&](int column) { return b.meridian(column) + b_west + widen(turn); };
    add_overlaps(
        a.columns, in_a, b.columns, in_b,
        [&](bool of_a, int column) { return of_a ? in_a(column) : in_b(column); }, overlaps);
  }
  return overlaps;
}

std::vector<AxisOverlap> row_overlaps(const LonLatGridView& a, const LonLatGridView& b) {
  std::vector<AxisOverlap> overlaps;
  add_overlaps(
      a.rows, [&](int row) { return widen(a.parallels[row].hi); }, b.rows,
      [&](int row) { return widen(b.parallels[row].hi); },
      [&](bool of_a, int row) { return (of_a ? a : b).sine(row); }, overlaps);
  return overlaps;
}

struct MultiplyOverlaps {
  FeatureAreas a, b;
  const AxisOverlap *rows, *columns;
  std::size_t column_count;
  std::uint64_t* keys;
  FixedArea* areas;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const AxisOverlap& row = rows[i / column_count];
    const AxisOverlap& column = columns[i % column_count];
    const std::uint64_t in_a = std::uint64_t{a.grid.cell_at(row.a, column.a)} - a.first_cell;
    keys[i] = in_a < a.count ? in_a * b.count + b.grid.cell_at(row.b, column.b) : a.count * b.count;
    areas[i] = to_fixed_area(area_under_parallel(row.size, column.size));
  }
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Overlay run_overlay(Exec& exec, const CellBatch& a, const GridAxes& b, double radius_m) {
  const LonLatGridView on_host = view_on_host(a.grid);
  const std::vector<AxisOverlap> columns = column_overlaps(on_host, view_on_host(b));
  std::vector<AxisOverlap> rows = row_overlaps(on_host, view_on_host(b));
  std::erase_if(rows, [&](const AxisOverlap& row) {
    const std::int64_t first = on_host.cell_at(row.a, on_host.runs_west ? on_host.columns - 1 : 0);
    return first >= a.cells.end || first + on_host.columns <= a.cells.first;
  });
  const LoadedGrid a_grid(exec, a.grid);
  const LoadedGrid b_grid(exec, b);
  const FeatureAreas a_cells{static_cast<std::size_t>(a.cells.end - a.cells.first), nullptr, a_grid.view(),
                             static_cast<std::uint32_t>(a.cells.first)};
  const FeatureAreas b_cells{b.cells(), nullptr, b_grid.view()};
  const auto row_buffer = exec.template input<AxisOverlap>(rows);
  const auto column_buffer = exec.template input<AxisOverlap>(columns);
  AreaTerms terms(exec, rows.size() * columns.size());
  exec.for_each(terms.keys.size(), MultiplyOverlaps{a_cells, b_cells, row_buffer.data(), column_buffer.data(),
                                                    columns.size(), terms.keys.data(), terms.areas.data()});
  return rows_of(exec, std::move(terms), a_cells, b_cells, radius_m);
}

template Overlay run_overlay(Executor&, const CellBatch&, const GridAxes&, double);

}  // namespace geoarc
