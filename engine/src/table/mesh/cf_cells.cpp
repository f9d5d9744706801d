// The CF conventions: coordinates of the cells' centres, whose attribute `bounds` names those of their
// corners.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/mesh/conventions.h"
#include "engine/src/table/mesh/lon_lat_cells.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

const Variable* bounds_of(const VariableReader& reader, const Variable& centres) {
  for (const std::string& name : {centres.text("bounds"), centres.name + "_bnds", centres.name + "_bounds"}) {
    if (const Variable* const bounds = reader.find(name)) return bounds;
  }
  return nullptr;
}

struct Coordinates {
  const Variable *lon, *lat;

  bool are_axes() const { return lon->dimensions != lat->dimensions; }
};

// Each longitude with the latitudes that can go with it. On a staggered grid, their names tell which.
std::vector<Coordinates> all_coordinates(const VariableReader& reader) {
  const auto is_centres = [&](const Variable& variable, Axis axis) {
    const auto has_it_as_bounds = [&](const Variable& other) {
      return bounds_of(reader, other) == &variable;
    };
    return is_coordinate(variable, axis) && (variable.shape.size() == 1 || variable.shape.size() == 2) &&
           std::ranges::none_of(reader.all(), has_it_as_bounds);
  };
  std::vector<Coordinates> all;
  for (const Variable& lon : reader.all()) {
    if (!is_centres(lon, Axis::kLongitude)) continue;
    std::string twin = lon.name;
    if (const std::size_t at = twin.find("longitude"); at != std::string::npos)
      twin.replace(at, 9, "latitude");
    if (const std::size_t at = twin.find("lon"); at != std::string::npos) twin.replace(at, 3, "lat");
    std::vector<Coordinates> pairs;
    for (const Variable& lat : reader.all()) {
      if (is_centres(lat, Axis::kLatitude) &&
          (lat.dimensions == lon.dimensions || lon.shape.size() + lat.shape.size() == 2))
        pairs.push_back({&lon, &lat});
    }
    const auto twins = std::ranges::find(pairs, twin, [](const Coordinates& pair) { return pair.lat->name; });
    if (twins != pairs.end() && !twins->are_axes()) pairs = {*twins};
    all.insert(all.end(), pairs.begin(), pairs.end());
  }
  return all;
}

bool describes(const Coordinates& pair, const Variable& data) {
  const std::vector<std::string> named = data.words("coordinates");
  return VariableReader::lies_on(data, pair.lon->dimensions) &&
         VariableReader::lies_on(data, pair.lat->dimensions) &&
         (pair.are_axes() || &data == pair.lon || std::ranges::count(named, pair.lon->name) > 0);
}

Coordinates find_coordinates(const VariableReader& reader) {
  std::vector<Coordinates> pairs = all_coordinates(reader);
  if (pairs.empty()) {
    reader.job.fail(
        "has no mesh: no variables with the units degrees_east and degrees_north, and none of SCRIP, UGRID "
        "or MPAS. "
        "Give the model's grid file.");
  }
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::any_of(pairs, is_better)) std::erase_if(pairs, std::not_fn(is_better));
  };
  if (const Variable* const named = reader.find(reader.job.options.layer))
    prefer([&](const Coordinates& pair) { return describes(pair, *named); });
  prefer([&](const Coordinates& pair) {
    return bounds_of(reader, *pair.lon) != nullptr && bounds_of(reader, *pair.lat) != nullptr;
  });
  prefer([&](const Coordinates& pair) {
    return pair.lon->name == "clon";
  });  // ICON's cells, not its edges or vertices.
  prefer([&](const Coordinates& pair) {
    return std::ranges::any_of(
        reader.all(), [&](const Variable& data) { return &data != pair.lon && describes(pair, data); });
  });
  if (pairs.size() == 1) return pairs.front();
  std::vector<std::string> names;
  for (const Coordinates& pair : pairs) names.push_back(pair.lon->name + ", " + pair.lat->name);
  reader.job.fail(fmt::format("has several grids: {}. Name a variable on the one that you mean with {}.",
                              quoted_list(names), reader.job.option("layer")));
}

Column<double> in_degrees(const VariableReader& reader, const Variable& variable, const Variable& centres) {
  return reader.degrees(variable, reader.angle_unit(variable).value_or(
                                      reader.angle_unit(centres).value_or(AngleUnit::kDegrees)));
}

std::vector<Interval> read_axis(const VariableReader& reader, const Variable& variable,
                                std::span<const double> centres, Axis axis,
                                std::vector<std::string>& without_bounds) {
  const Variable* const bounds = bounds_of(reader, variable);
  std::vector<Interval> cells;
  if (bounds != nullptr) {
    reader.require_shape(*bounds, {centres.size(), 2}, variable);
    const Column<double> ends = in_degrees(reader, *bounds, variable);
    for (std::size_t i = 0; i < centres.size(); ++i)
      cells.push_back(interval_between(ends[2 * i], ends[2 * i + 1], centres[i], axis));
  } else {
    cells = half_way_between(centres, axis);
    if (cells.empty())
      reader.fail(variable,
                  "has no bounds, so it must have at least two values, in order. Sort the grid, or name the "
                  "cells' edges in its attribute bounds.");
    without_bounds.push_back(variable.name);
  }
  const double limit = axis == Axis::kLongitude ? 720 : 90;
  for (const Interval& cell : cells) {
    if (!(-limit <= cell.low && cell.low <= cell.high && cell.high <= limit))
      reader.fail(bounds != nullptr ? *bounds : variable,
                  fmt::format("has a missing or impossible value for cell {}. Mend it, or its units.",
                              &cell - cells.data()));
  }
  return cells;
}

}  // namespace

bool is_coordinate(const Variable& variable, Axis axis) {
  const bool is_lon = axis == Axis::kLongitude;
  const std::string word = is_lon ? "longitude" : "latitude";
  std::string units = lower_case(variable.text("units"));
  std::erase(units, '_');
  std::string_view direction = units;
  if ((take_prefix(direction, "degrees") || take_prefix(direction, "degree")) && !direction.empty())
    return is_lon ? is_one_of(direction, {"east", "e"}) : is_one_of(direction, {"north", "n"});
  // A rotated pole's grid_longitude is none, but ICON's grid files have that name for true ones, in radians.
  const std::string standard = variable.text("standard_name");
  if (!standard.empty()) return standard == word || (standard == "grid_" + word && units.starts_with("rad"));
  return is_one_of(lower_case(variable.name), {word, word.substr(0, 3)});
}

Mesh read_cf_cells(const VariableReader& reader) {
  const Coordinates found = find_coordinates(reader);
  const Variable& lon = *found.lon;
  const Variable& lat = *found.lat;
  Mesh mesh{.dimensions = lon.dimensions,
            .shape = lon.shape,
            .centre_lons = in_degrees(reader, lon, lon),
            .centre_lats = in_degrees(reader, lat, lat),
            .has_centres_on_axes = found.are_axes()};
  if (found.are_axes()) {
    mesh.dimensions = {lat.dimensions[0], lon.dimensions[0]};
    mesh.shape = {lat.shape[0], lon.shape[0]};
    std::vector<std::string> without_bounds;
    mesh.columns = read_axis(reader, lon, mesh.centre_lons, Axis::kLongitude, without_bounds);
    mesh.rows = read_axis(reader, lat, mesh.centre_lats, Axis::kLatitude, without_bounds);
    if (!without_bounds.empty())
      mesh.notices.push_back(
          fmt::format("has no bounds for {}, so the cells' edges are put half-way between their centres.",
                      quoted_list(without_bounds)));
    return mesh;
  }
  const auto corners_of = [&](const Variable& centres) -> const Variable& {
    const Variable* const bounds = bounds_of(reader, centres);
    if (bounds != nullptr) return *bounds;
    const std::string named = centres.text("bounds");
    reader.fail(centres,
                fmt::format("has {}, so the cells' corners are unknown. Give the model's grid file, or add "
                            "the corners and name "
                            "them in the attribute bounds.",
                            named.empty() ? "no bounds"
                                          : "the bounds " + in_quotes(named) + ", which are not there"));
  };
  const Variable& lons = corners_of(lon);
  const Variable& lats = corners_of(lat);
  std::vector<std::size_t> shape = lon.shape;
  shape.push_back(lons.shape.size() > shape.size() ? std::max<std::size_t>(lons.shape.back(), 3) : 4);
  reader.require_shape(lons, shape, lon);
  reader.require_shape(lats, shape, lat);
  add_corner_rings(in_degrees(reader, lons, lon), in_degrees(reader, lats, lat), shape.back(), mesh);
  return mesh;
}

}  // namespace geoarc::io
