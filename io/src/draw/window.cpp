#include "io/src/draw/window.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/src/table/text.h"
#include "io/src/draw/canvas.h"
#include "io/src/draw/trace.h"

namespace geoarc::io {
namespace {

// In cells. An edge such as 0.3 is a rounding error away from three cells of 0.1.
constexpr double kSlack = 1e-6;

std::int64_t cells_before(double degrees, double cell_deg) {
  return std::llround(std::floor(degrees / cell_deg + kSlack));
}
std::int64_t cells_to(double degrees, double cell_deg) {
  return std::llround(std::ceil(degrees / cell_deg - kSlack));
}
bool divides_globe(double cell_deg) { return cells_before(360, cell_deg) == cells_to(360, cell_deg); }

double size_of(const Window& window) {
  return static_cast<double>(window.columns) * static_cast<double>(window.rows);
}

// A square about the middle, of a quarter of the limit or less, so that whole cells cannot take it past that.
std::string smaller_box(const Window& window) {
  const Box extent = window.extent();
  const double half = round_step(std::sqrt(kMaxRasterCells) * window.cell_deg / 10);
  const auto middle = [half](double low, double high) { return std::round((low + high) / 2 / half) * half; };
  const double lon = middle(extent.west, extent.east);
  const double lat = middle(extent.south, extent.north);
  return fmt::format(
      "{:.12g},{:.12g},{:.12g},{:.12g}", std::remainder(std::max(lon - half, extent.west), 360),
      std::max(lat - half, extent.south), std::remainder(std::min(lon + half, extent.east), 360),
      std::min({lat + half, extent.north, 90.0}));
}

double larger_cell(const Window& window) {
  const auto size_with = [&](double cell_deg) {
    const double shrink = window.cell_deg / cell_deg;
    return (static_cast<double>(window.columns) * shrink + 2) *
           (static_cast<double>(window.rows) * shrink + 2);
  };
  double cell_deg = round_step(window.cell_deg);
  while (size_with(cell_deg) > kMaxRasterCells) cell_deg = round_step(1.5 * cell_deg);
  return cell_deg;
}

Window checked(const Window& window) {
  if (size_of(window) <= kMaxRasterCells) return window;
  throw InputError(fmt::format(
      "a raster of {} by {} cells is past the limit of {} cells. Use --cell {:.12g} or more, a smaller area "
      "such "
      "as --bbox {}, or a .csv or .gpkg output, which holds only occupied cells",
      grouped(window.columns), grouped(window.rows), grouped(static_cast<std::uint64_t>(kMaxRasterCells)),
      larger_cell(window), smaller_box(window)));
}

struct Range {
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  std::int64_t last = -1;

  void add(std::int64_t value) {
    first = std::min(first, value);
    last = std::max(last, value);
  }
  std::int64_t size() const { return last - first + 1; }
};

Window window_of_cells(const Raster& raster) {
  const std::int64_t globe_columns = cells_to(360, raster.cell_deg);
  Range rows;
  Range columns;
  Range pacific_columns;
  for (std::size_t i = 0; i < raster.cells; ++i) {
    const CellPlace cell = raster.cell_at(i);
    rows.add(cell.row);
    columns.add(cell.column);
    pacific_columns.add(cell.column + (2 * cell.column < globe_columns ? globe_columns : 0));
  }
  if (divides_globe(raster.cell_deg) &&
      worth_spanning(static_cast<double>(pacific_columns.size()), static_cast<double>(columns.size()))) {
    columns = pacific_columns;
  }
  return checked({.cell_deg = raster.cell_deg,
                  .first_column = columns.first,
                  .first_row = rows.first,
                  .columns = columns.size(),
                  .rows = rows.size(),
                  .globe_columns = globe_columns});
}

}  // namespace

std::optional<CellPlace> Window::place(CellPlace cell) const {
  const CellPlace placed{
      .column = cell.column - first_column + (cell.column < first_column ? globe_columns : 0),
      .row = cell.row - first_row};
  if (placed.column >= columns || placed.row < 0 || placed.row >= rows) return std::nullopt;
  return placed;
}

Box Window::extent() const {
  const auto edge = [&](std::int64_t cells, double origin) {
    return static_cast<double>(cells) * cell_deg + origin;
  };
  return {.west = edge(first_column, -180),
          .south = edge(first_row, -90),
          .east = edge(first_column + columns, -180),
          .north = edge(first_row + rows, -90)};
}

Window window_of(double cell_deg, const Box& extent) {
  if (!(cell_deg >= 1e-12) || !(extent.south <= extent.north) || !std::isfinite(extent.east - extent.west)) {
    throw UsageError("a raster needs cells of at least 1e-12 degree, and a south edge below its north edge");
  }
  const double width = std::min(extent.east - extent.west + (extent.east < extent.west ? 360 : 0), 360.0);
  const double west = extent.west + 180 - 360 * std::floor((extent.west + 180) / 360);  // From -180.
  Window window{.cell_deg = cell_deg,
                .first_column = cells_before(west, cell_deg),
                .first_row = cells_before(std::max(extent.south + 90, 0.0), cell_deg),
                .globe_columns = cells_to(360, cell_deg)};
  window.columns = std::clamp<std::int64_t>(cells_to(west + width, cell_deg) - window.first_column, 1,
                                            window.globe_columns);
  window.rows =
      std::max<std::int64_t>(cells_to(std::min(extent.north + 90, 180.0), cell_deg) - window.first_row, 1);
  if (window.first_column + window.columns > window.globe_columns && !divides_globe(cell_deg)) {
    throw UsageError(
        fmt::format("a raster that spans 180 needs a --cell that divides 360, and {} does not", cell_deg));
  }
  return checked(window);
}

Window window_of(const Raster& raster) {
  if (raster.extent) return window_of(raster.cell_deg, *raster.extent);
  if (raster.cells > 0) return window_of_cells(raster);
  // Nothing says where an empty result lies: it gets the globe, or where that is too large, one cell.
  const bool globe_fits = 361 * 181 / (raster.cell_deg * raster.cell_deg) <= kMaxRasterCells;
  return window_of(raster.cell_deg, globe_fits ? Box{} : Box{.west = 0, .south = 0, .east = 0, .north = 0});
}

}  // namespace geoarc::io
