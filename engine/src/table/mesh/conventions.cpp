#include "engine/src/table/mesh/conventions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

void require_rank(const VariableReader& reader, const Variable& variable, std::size_t rank,
                  const char* meaning) {
  if (variable.shape.size() != rank)
    reader.fail(variable, fmt::format("must have {}: {}.", counted(rank, "dimension"), meaning));
}

// Small numbers without units could be either.
AngleUnit unit_of(const VariableReader& reader, const Variable& lon) {
  if (const std::optional<AngleUnit> unit = reader.angle_unit(lon)) return *unit;
  if (std::ranges::none_of(reader.values(lon), [](double value) { return std::abs(value) > 6.3; }))
    reader.fail(
        lon,
        "has no units, and could be in degrees or radians. Set its attribute units to one of those words.");
  return AngleUnit::kDegrees;
}

// If the file has them.
void add_centres(const VariableReader& reader, const std::string& lon_name, const std::string& lat_name,
                 AngleUnit unit, Mesh& mesh) {
  const Variable* const lon = reader.find(lon_name);
  const Variable* const lat = reader.find(lat_name);
  if (lon == nullptr || lat == nullptr || lon->dimensions != mesh.dimensions ||
      lat->dimensions != mesh.dimensions)
    return;
  mesh.centre_lons = reader.degrees(*lon, reader.angle_unit(*lon).value_or(unit));
  mesh.centre_lats = reader.degrees(*lat, reader.angle_unit(*lat).value_or(unit));
}

Mesh read_scrip(const VariableReader& reader) {
  const Variable& lon = reader.require("grid_corner_lon", "a SCRIP grid");
  const Variable& lat = reader.require("grid_corner_lat", "a SCRIP grid");
  require_rank(reader, lon, 2, "grid_size and grid_corners");
  reader.require_shape(lat, lon.shape, lon);
  Mesh mesh{.dimensions = {lon.dimensions[0]}, .shape = {lon.shape[0]}};
  if (const Variable* const dims = reader.find("grid_dims")) {
    const Column<double> sizes = reader.values(*dims);
    if (sizes.size() == 2) {
      if (!(sizes[0] >= 1 && sizes[1] >= 1 &&
            std::floor(sizes[0]) * std::floor(sizes[1]) == static_cast<double>(lon.shape[0])))
        reader.fail(
            *dims,
            fmt::format("gives {} by {} cells, but there are {}. Set it to the numbers of columns and rows.",
                        sizes[0], sizes[1], lon.shape[0]));
      mesh.shape = {static_cast<std::size_t>(sizes[1]), static_cast<std::size_t>(sizes[0])};
    }
  }
  const AngleUnit unit = unit_of(reader, lon);
  add_corner_rings(reader.degrees(lon, unit), reader.degrees(lat, reader.angle_unit(lat).value_or(unit)),
                   lon.shape[1], mesh);
  add_centres(reader, "grid_center_lon", "grid_center_lat", unit, mesh);
  if (const Variable* const mask = reader.find("grid_imask")) {
    reader.require_shape(*mask, {lon.shape[0]}, lon);
    mesh.mask = reader.values(*mask);
  }
  return mesh;
}

// Cells that list their corners by number.
struct Connectivity {
  const Variable &lon, &lat, &corners;
  AngleUnit unit;
  double first_number;
  bool is_transposed = false;
  Column<double> corner_counts{};  // For each cell, or else the rest are missing.
  const char* fix;
};

Mesh read_connected(const VariableReader& reader, const Connectivity& given) {
  require_rank(reader, given.lon, 1, "the nodes");
  reader.require_shape(given.lat, given.lon.shape, given.lon);
  const std::size_t cells = given.corners.shape[given.is_transposed ? 1 : 0];
  const std::size_t most = given.corners.shape[given.is_transposed ? 0 : 1];
  const Column<double> lons = reader.degrees(given.lon, given.unit);
  const Column<double> lats = reader.degrees(given.lat, given.unit);
  const Column<double> numbers = reader.values(given.corners);
  RingBuilder rings(cells, most);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    for (std::size_t nth = 0;
         nth < most && (given.corner_counts.empty() || static_cast<double>(nth) < given.corner_counts[cell]);
         ++nth) {
      const double number = numbers[given.is_transposed ? nth * cells + cell : cell * most + nth];
      if (std::isnan(number)) continue;
      const double node = number - given.first_number;
      if (!(node >= 0 && node < static_cast<double>(lons.size()))) {
        reader.fail(given.corners,
                    fmt::format("gives cell {} the node {}, but the nodes run from {} to {}. {}", cell,
                                number, given.first_number,
                                given.first_number + static_cast<double>(lons.size()) - 1, given.fix));
      }
      const LonLat corner{lons[static_cast<std::size_t>(node)], lats[static_cast<std::size_t>(node)]};
      if (std::isnan(corner.lon + corner.lat))
        reader.fail(std::isnan(corner.lon) ? given.lon : given.lat,
                    fmt::format("has no value for node {}, a corner of cell {}. Fill it in.", number, cell));
      rings.add(corner);
    }
    rings.end_cell();
  }
  Mesh mesh{.dimensions = {given.corners.dimensions[given.is_transposed ? 1 : 0]}, .shape = {cells}};
  rings.finish(mesh);
  return mesh;
}

Mesh read_mpas(const VariableReader& reader, const Variable& corners) {
  require_rank(reader, corners, 2, "nCells and maxEdges");
  const Variable& counts = reader.require("nEdgesOnCell", "an MPAS mesh");
  reader.require_shape(counts, {corners.shape[0]}, corners);
  const Variable& lon = reader.require("lonVertex", "an MPAS mesh");
  const AngleUnit unit = reader.angle_unit(lon).value_or(AngleUnit::kRadians);
  Mesh mesh =
      read_connected(reader, {lon, reader.require("latVertex", "an MPAS mesh"), corners, unit, 1, false,
                              reader.values(counts), "MPAS counts them from 1: mend it, or nEdgesOnCell."});
  add_centres(reader, "lonCell", "latCell", unit, mesh);
  return mesh;
}

// Of the variables that an attribute names: the first that says it is this axis, or else the one in its usual
// place.
std::string coordinate_among(const VariableReader& reader, const std::vector<std::string>& names, Axis axis) {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    return reader.find(name) != nullptr && is_coordinate(*reader.find(name), axis);
  });
  return found != names.end() ? *found : names.size() < 2 ? "" : names[static_cast<std::size_t>(axis)];
}

Mesh read_ugrid(const VariableReader& reader, const Variable& topology) {
  const std::string owner = "the mesh " + in_quotes(topology.name);
  const std::vector<std::string> nodes = topology.words("node_coordinates");
  if (nodes.size() < 2)
    reader.fail(topology, "must name the nodes' longitude and latitude in its attribute node_coordinates.");
  const Variable& lon = reader.require(coordinate_among(reader, nodes, Axis::kLongitude), owner);
  const Variable& corners = reader.require(topology.text("face_node_connectivity"), owner);
  require_rank(reader, corners, 2, "the faces and their corners");
  if (lon.text("standard_name").starts_with("projection_"))
    reader.fail(lon, "is projected. A mesh needs longitudes and latitudes.");
  const AngleUnit unit = unit_of(reader, lon);
  Mesh mesh = read_connected(
      reader,
      {lon,
       reader.require(coordinate_among(reader, nodes, Axis::kLatitude), owner),
       corners,
       unit,
       corners.number("start_index").value_or(0),
       corners.dimensions[1] == topology.text("face_dimension"),
       {},
       "Set its attribute start_index to the first node's number, and _FillValue to what pads short cells."});
  const std::vector<std::string> centres = topology.words("face_coordinates");
  const std::string centre_lon = coordinate_among(reader, centres, Axis::kLongitude);
  if (reader.find(centre_lon) != nullptr && is_coordinate(*reader.find(centre_lon), Axis::kLongitude))
    add_centres(reader, centre_lon, coordinate_among(reader, centres, Axis::kLatitude), unit, mesh);
  return mesh;
}

// Null if there is none with faces. --layer names one, or a variable on it.
const Variable* find_topology(const VariableReader& reader) {
  std::vector<std::string> names;
  for (const Variable& variable : reader.all()) {
    if (variable.text("cf_role") == "mesh_topology" && !variable.text("face_node_connectivity").empty())
      names.push_back(variable.name);
  }
  if (names.size() < 2) return names.empty() ? nullptr : reader.find(names.front());
  const Variable* const named = reader.find(reader.job.options.layer);
  for (const std::string& name : names) {
    if (named != nullptr && (named->name == name || named->text("mesh") == name)) return reader.find(name);
  }
  reader.job.fail(fmt::format("has several meshes: {}. Pick one with {}.", quoted_list(names),
                              reader.job.option("layer")));
}

}  // namespace

void add_corner_rings(std::span<const double> lons, std::span<const double> lats, std::size_t corners,
                      Mesh& mesh) {
  RingBuilder rings(mesh.size(), corners);
  for (std::size_t cell = 0, cells = mesh.size(); cell < cells; ++cell) {
    for (std::size_t i = cell * corners; i < (cell + 1) * corners; ++i) rings.add({lons[i], lats[i]});
    rings.end_cell();
  }
  rings.finish(mesh);
}

Mesh read_cells(const VariableReader& reader) {
  if (reader.find("grid_corner_lon") != nullptr || reader.find("grid_center_lon") != nullptr)
    return read_scrip(reader);
  if (const Variable* const topology = find_topology(reader)) return read_ugrid(reader, *topology);
  if (const Variable* const corners = reader.find("verticesOnCell")) return read_mpas(reader, *corners);
  return read_cf_cells(reader);
}

}  // namespace geoarc::io
