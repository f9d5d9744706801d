#include "engine/src/table/mesh/lon_lat_cells.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "engine/src/table/geometry/edges.h"
#include "engine/src/table/geometry/parallels.h"
#include "engine/src/table/text.h"
#include "geoarc/grid.h"

namespace geoarc::io {
namespace {

// Edges that were meant to be one differ by less: two roundings of a longitude in a float, and little of a
// cell.
double rounding_of(const Interval& cell) { return std::min(0x1p-14, (cell.high - cell.low) / 10); }

double nearest_turn_of(double lon, double near) { return lon + 360 * std::round((near - lon) / 360); }

// Makes edges that differ by rounding equal, and gives them all if no gap or overlap is left.
std::vector<double> join_edges(std::vector<Interval>& cells, Axis axis) {
  const bool is_lon = axis == Axis::kLongitude;
  const auto adjoins = [&](double end, double start, const Interval& cell) {
    return std::abs(is_lon ? std::remainder(start - end, 360) : start - end) <= rounding_of(cell);
  };
  const bool rises = cells.size() == 1 || adjoins(cells[0].high, cells[1].low, cells[0]);
  const auto start_of = rises ? &Interval::low : &Interval::high;
  const auto end_of = rises ? &Interval::high : &Interval::low;
  std::vector<double> edges = {cells.front().*start_of};
  bool is_joined = true;
  for (Interval& cell : cells) {
    if (adjoins(edges.back(), cell.*start_of, cell)) {
      if (is_lon) cell.*end_of += 360 * std::round((edges.back() - cell.*start_of) / 360);
      cell.*start_of = edges.back();
    } else {
      is_joined = false;
    }
    is_joined = is_joined && cell.low < cell.high;
    edges.push_back(cell.*end_of);
  }
  // Past a whole turn, the edges are the first ones again.
  for (std::size_t last = 1, first = 0; is_lon && is_joined && last < edges.size(); ++last) {
    if (std::abs(edges[last] - edges[first]) < 180 || !adjoins(edges[first], edges[last], cells[last - 1]))
      continue;
    cells[last - 1].*end_of = edges[last] = nearest_turn_of(edges[first], edges[last]);
    cells[first].*start_of = edges[first] = nearest_turn_of(edges[last], edges[first]);
    if (last < cells.size()) cells[last].*start_of = edges[last];
    if (first > 0) cells[first - 1].*end_of = edges[first];
    ++first;
  }
  return is_joined && std::abs(edges.back() - edges.front()) <= 360 ? edges : std::vector<double>();
}

struct CellBox {
  Interval lon, lat;
};

// At a pole, any longitude will do.
std::optional<CellBox> box_of(const Mesh& mesh, std::size_t cell) {
  const std::span<const LonLat> ring = mesh.ring(cell);
  if (ring.size() < 4 || ring.size() > 5) return std::nullopt;
  const auto [south, north] = std::ranges::minmax(ring, {}, &LonLat::lat);
  const auto is_pole = [](const LonLat& at) { return std::abs(at.lat) >= 90; };
  std::optional<Interval> sides;
  int level_edges = 0;
  for (std::size_t i = 0; i + 1 < ring.size(); ++i) {
    const LonLat &from = ring[i], &to = ring[i + 1];
    if (from.lat != to.lat && from.lon != to.lon && !is_pole(from) && !is_pole(to)) return std::nullopt;
    if (from.lat != to.lat || is_pole(from)) continue;
    sides = {from.lon, to.lon};
    ++level_edges;
  }
  if (!sides || south.lat == north.lat || level_edges != 2 - int{is_pole(south)} - int{is_pole(north)})
    return std::nullopt;
  const double centre = mesh.centre_lons.empty() ? kMissing : mesh.centre_lons[cell];
  return CellBox{interval_between(sides->low, sides->high, centre, Axis::kLongitude),
                 interval_between(south.lat, north.lat, kMissing, Axis::kLatitude)};
}

// Requires boxes.
void find_axes(Mesh& mesh) {
  const auto is_same = [](const Interval& one, const Interval& other) {
    return std::abs(std::remainder(one.low - other.low, 360)) +
               std::abs(std::remainder(one.high - other.high, 360)) <=
           1e-9;
  };
  const std::size_t cells = mesh.size();
  std::vector<Interval> columns;
  std::vector<Interval> rows;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const CellBox box = box_of(mesh, cell).value();
    if (cell == columns.size() && (cell == 0 || is_same(box.lat, rows.front()))) columns.push_back(box.lon);
    if (cell == rows.size() * columns.size()) rows.push_back(box.lat);
    if (!is_same(box.lon, columns[cell % columns.size()]) || !is_same(box.lat, rows.back())) return;
  }
  if (rows.size() * columns.size() != cells) return;
  mesh.columns = std::move(columns);
  mesh.rows = std::move(rows);
  mesh.vertices = {};
  mesh.offsets = {};
  mesh.most_corners = 4;
}

}  // namespace

Mesh cells_of_grid(const std::string& name) {
  const std::string text = name.substr(kGridPrefix.size());
  double side_deg = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, side_deg).ptr != end || text.empty())
    throw UsageError(in_quotes(name) + " is no grid. Give the side of a cell in degrees, as in grid:0.25");
  const Grid grid(side_deg);
  if (grid.size() > kMaxGridCells)
    throw UsageError(name + " has over " + grouped(kMaxGridCells) + " cells. Give a larger side");
  const GridLayout& layout = grid.layout();
  const auto axis = [&](double count, double half_deg) {
    const auto edge = [&](std::size_t i) {
      return (static_cast<double>(i) * layout.numerator - half_deg * layout.denominator) / layout.denominator;
    };
    std::vector<Interval> cells(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = {edge(i), i + 1 < cells.size() ? edge(i + 1) : half_deg};
    return cells;
  };
  Mesh mesh{
      .dimensions = {"lat", "lon"}, .columns = axis(layout.columns, 180), .rows = axis(layout.rows, 90)};
  mesh.shape = {mesh.rows.size(), mesh.columns.size()};
  return mesh;
}

Interval interval_between(double one, double other, double centre, Axis axis) {
  Interval cell = other < one ? Interval{other, one} : Interval{one, other};
  if (axis == Axis::kLatitude) {
    const double pole = 90 - rounding_of(cell);
    return {cell.low < -pole ? -90 : cell.low, cell.high > pole ? 90 : cell.high};
  }
  const double width = cell.high - cell.low;
  const bool goes_long_way = std::abs(width - 360) <= rounding_of(cell) ||
                             std::abs(centre - std::midpoint(cell.low, cell.high)) < width / 4;
  return width <= 180 || goes_long_way ? cell : Interval{cell.high - 360, cell.low};
}

std::vector<Interval> half_way_between(std::span<const double> centres, Axis axis) {
  if (centres.size() < 2) return {};
  std::vector<double> values = {centres.front()};
  for (const double centre : centres.subspan(1))
    values.push_back(axis == Axis::kLongitude && std::abs(centre - values.back()) > 180
                         ? nearest_turn_of(centre, values.back())
                         : centre);
  std::vector<double> edges = {values[0] - (values[1] - values[0]) / 2};
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (!((values[i] - values[i - 1]) * (values[1] - values[0]) > 0)) return {};
    edges.push_back(std::midpoint(values[i - 1], values[i]));
  }
  edges.push_back(2 * values.back() - edges.back());
  std::vector<Interval> cells;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Interval& cell = cells.emplace_back(interval_between(edges[i], edges[i + 1], values[i], axis));
    // The last rows of a Gaussian grid end a quarter of their height from the poles, and stand for all of
    // that.
    const double reach = axis == Axis::kLatitude ? 0.4 * (cell.high - cell.low) : -HUGE_VAL;
    const bool is_outermost = i == 0 || i + 1 == values.size();
    if (is_outermost && cell.low + 90 < reach) cell.low = -90;
    if (is_outermost && 90 - cell.high < reach) cell.high = 90;
  }
  return cells;
}

bool find_grid(Mesh& mesh) {
  for (std::size_t cell = 0, cells = mesh.size(); mesh.has_rings() && cell < cells; ++cell) {
    if (!box_of(mesh, cell)) return false;
  }
  if (mesh.has_rings()) find_axes(mesh);
  if (mesh.has_rings()) return true;
  mesh.lon_edges = join_edges(mesh.columns, Axis::kLongitude);
  mesh.lat_edges = join_edges(mesh.rows, Axis::kLatitude);
  return true;
}

void set_boxes(const Mesh& mesh, std::span<const std::int64_t> cells, Layer& layer) {
  constexpr std::size_t kVertices = 5;
  layer.vertices = make_column<LonLat>(kVertices * cells.size());
  layer.part_offsets = make_column<std::int64_t>(cells.size() + 1);
  layer.part_roles = make_column(cells.size(), PartRole::kOuterRing);
  for (std::size_t i = 0; i <= cells.size(); ++i)
    layer.part_offsets[i] = static_cast<std::int64_t>(kVertices * i);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [west, south] = mesh.corner(cells[i], 0);
    const auto [east, north] = mesh.corner(cells[i], 2);
    std::ranges::copy(
        std::initializer_list<LonLat>{
            {west, south}, {east, south}, {east, north}, {west, north}, {west, south}},
        &layer.vertices[kVertices * i]);
  }
}

Layer followed_boxes(const Mesh& mesh, std::span<const std::int64_t> cells, double error_m, double radius_m) {
  Layer layer;
  set_boxes(mesh, cells, layer);
  BigVector<AddedVertex> added;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    for (const std::size_t edge : {first_vertex(layer, cell), first_vertex(layer, cell) + 2})
      follow_parallel(layer, edge, layer.vertices[edge + 1].lon - layer.vertices[edge].lon, 180,
                      error_m / radius_m, added);
  }
  add_vertices(added, layer);
  split_meridians(180, layer);
  layer.parallel_error_m = error_m;
  layer.radius_m = radius_m;
  return layer;
}

}  // namespace geoarc::io
