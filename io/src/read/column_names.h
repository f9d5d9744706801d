// Which of a table's columns hold its geometry, going by their names.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace geoarc::io {

// One column of WKT, two of a point's longitude and latitude, or four of an arc's start and end.
using GeometryColumns = std::vector<std::size_t>;

// Every way in which the names can be read.
std::vector<GeometryColumns> find_geometry_columns(std::span<const std::string> names);

// Whether it is a name such as "lon", "from_lat" or "wkt".
bool is_geometry_name(const std::string& name);

// The value of --columns that picks these, such as "lon=X,lat=Y".
std::string as_columns_option(const GeometryColumns& columns, std::span<const std::string> names);

}  // namespace geoarc::io
