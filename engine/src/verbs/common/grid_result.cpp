#include "engine/src/verbs/common/grid_result.h"

#include <fmt/core.h>

#include <numeric>

#include "engine/src/verbs/common/stretches.h"

namespace geoarc::verbs {
namespace {

// Anticlockwise. A reader takes its level sides for parallels, and each side the short way round, so one of
// over 180 degrees gets a vertex in its middle.
std::vector<LonLat> ring_of_cell(const Grid& grid, CellId cell, AngleUnit unit) {
  const auto [low, high] = grid.corners(cell, unit);
  if (high.lon - low.lon <= io::in_unit(180, AngleUnit::kDegrees, unit))
    return {low, {high.lon, low.lat}, high, {low.lon, high.lat}, low};
  const double middle = grid.centre(cell, unit).lon;
  return {low, {middle, low.lat}, {high.lon, low.lat}, high, {middle, high.lat}, {low.lon, high.lat}, low};
}

}  // namespace

void GridResult::declare(Options& options, std::string_view cell_option, std::string_view cell_help) {
  cell_option_ = cell_option;
  options.number(cell_option, "DEG", cell_help, cell_deg_, parse_positive);
  options.add({"bbox", "W,S,E,N",
               "Keep the cells that overlap this box, in degrees. 170,-50,-170,0 spans 180", Arity::kList,
               [this](Values sides, Side) {
                 if (sides.size() != 4) throw UsageError("it takes four numbers: WEST,SOUTH,EAST,NORTH");
                 box_ = {parse_number(sides[0]), parse_number(sides[1]), parse_number(sides[2]),
                         parse_number(sides[3])};
               }});
  options.flag("per-km2", "Add per_km2: each cell's count or length over its area", with_density_);
  options.flag("cell-area", "Add each cell's area, in square metres", with_area_);
}

void GridResult::check_unwanted(CellGeometry geometry) const {
  if (geometry == CellGeometry::kPolygon)
    throw UsageError(fmt::format("--geometry cell needs --{}", cell_option_));
  if (box_ || with_density_ || with_area_)
    throw UsageError(fmt::format("--bbox, --per-km2 and --cell-area need --{}", cell_option_));
}

ResultForm GridResult::prepare(CellGeometry geometry) {
  geometry_ = geometry;
  grid_.emplace(cell_deg_.value(), box_.value_or(Box()));
  return {.can_be_drawn = false, .grid = grid_, .grid_has_box = box_.has_value()};
}

Bins& GridResult::bins(const Inputs& inputs, Binned binned) {
  binned_ = binned;
  return bins_ ? *bins_ : bins_.emplace(inputs.engine, grid_.value(), binned, inputs.sphere);
}

std::string GridResult::to_bytes() {
  const std::vector<std::byte> bytes = bins_ ? bins_->to_bytes() : std::vector<std::byte>();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void GridResult::merge(std::string_view bytes) {
  if (!bytes.empty()) bins_.value().merge(std::as_bytes(std::span(bytes)));
}

void GridResult::finish(const Inputs& inputs, const char* noun, const std::string& value_name, Sink& sink) {
  const Cells found = bins_.value().cells();
  io::Table table = inputs.table(found.size());
  const Cells& cells = table.keep(found);
  const Grid& grid = table.keep(grid_.value());
  const bool has_lengths = binned_ == Binned::kLengths || binned_ == Binned::kLengthsAndDurations;
  sink.report(fmt::format(
      "{} in {}",
      has_lengths ? extent_in_words(inputs.a(), std::reduce(cells.length_m.begin(), cells.length_m.end()),
                                    std::reduce(cells.duration_s.begin(), cells.duration_s.end()))
                  : counted(std::reduce(cells.count.begin(), cells.count.end()), noun),
      counted(cells.size(), "cell")));

  const auto centre = [&grid, &cells, unit = table.unit](std::size_t row) {
    return grid.centre(cells.id[row], unit);
  };
  table.add_group({{"lon"}, {"lat"}}, [centre](std::size_t row, io::Cell* place) {
    const LonLat point = centre(row);
    place[0] = point.lon;
    place[1] = point.lat;
  });
  const std::string amount_label = has_lengths ? "length (m)" : "count";
  if (has_lengths) {
    table.add("length", cells.length_m);
  } else {
    table.add("count", io::FieldType::kInteger64, [&cells](std::size_t row) { return cells.count[row]; });
  }
  table.set_legend(amount_label);
  if (binned_ == Binned::kLengthsAndDurations) {
    table.add("duration", cells.duration_s);
    table.set_legend("duration (s)");
  }
  if (binned_ == Binned::kValues) {
    for (const auto& [name, column] :
         {std::pair("sum", &cells.sum), {"mean", &cells.mean}, {"min", &cells.min}, {"max", &cells.max}}) {
      table.add(name, *column);
      table.set_legend(fmt::format("{} of {}", name, value_name));
    }
  }
  const auto area_m2 = [&grid, &cells, sphere = inputs.sphere](std::size_t row) {
    return grid.area_m2(cells.id[row], sphere);
  };
  if (with_area_) table.add("area", io::FieldType::kReal, area_m2);
  if (with_density_) {
    table.add("per_km2", io::FieldType::kReal, [&cells, area_m2, has_lengths](std::size_t row) {
      return (has_lengths ? cells.length_m[row] : static_cast<double>(cells.count[row])) /
             (area_m2(row) / 1e6);
    });
    table.set_legend(amount_label + " per km²");
  }
  if (geometry_ == CellGeometry::kPolygon) {
    table.set_shapes(io::ShapeType::kPolygon,
                     [&grid, &cells, unit = table.unit](std::size_t row, io::Shape& shape) {
                       shape.add(io::PartRole::kOuterRing, ring_of_cell(grid, cells.id[row], unit));
                     });
    table.wkt_in_csv = true;
  } else {
    table.set_shapes(io::ShapeType::kPoint, [centre](std::size_t row, io::Shape& shape) {
      shape.add(io::PartRole::kPoint, std::array{centre(row)});
    });
  }
  sink.take({.rows = table, .cells = cells.id});
}

}  // namespace geoarc::verbs
