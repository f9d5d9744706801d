// Which of a table's columns hold its geometry, going by their names.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/cells.h"

namespace geoarc::io {

// One column of WKT, two of a point's longitude and latitude, or four of an arc's start and end. A column
// with both coordinates in each cell, a position, is listed twice.
using GeometryColumns = std::vector<std::size_t>;

inline bool is_position(const GeometryColumns& columns) {
  return columns.size() == 2 && columns[0] == columns[1];
}

inline Axis axis_at(std::size_t geometry_index) {
  return geometry_index % 2 == 0 ? Axis::kLongitude : Axis::kLatitude;
}

// Whether these seem to be the columns that a verb wrote. Its geometry is then any last column named WKT.
bool is_result(std::span<const std::string> names);

inline constexpr const char* kGiveWkt =
    " If geoarc wrote it, give that command --wkt, to write the geometry too.";

// Every way in which the names can be read, bar positions.
std::vector<GeometryColumns> find_geometry_columns(std::span<const std::string> names);

// Those with a name such as "position" or "latlon".
std::vector<GeometryColumns> find_position_columns(std::span<const std::string> names);

// What such a name says: kUsual for "latlon", kSwapped for "lonlat", and kOpen for the rest.
CellOrder order_in_name(std::string_view name);

// Whether it is a name such as "lon", "from_lat", "latlon" or "wkt".
bool is_geometry_name(const std::string& name);

// Whether it is such as "lon" or "from_lat", and so tells more than "x" does.
bool is_lonlat_name(const std::string& name);

std::optional<Axis> axis_of_name(std::string_view name);

// Such as "N/S" or "lon_dir".
bool is_hemisphere_name(std::string_view name);

// +1 for east and north, -1 for west and south, and 0 for any other word, also of the other axis. It is in
// lower case.
int direction_of_word(std::string_view word, Axis axis);

// What a name or a unit says of an angle, as "lon_rad" and "Latitude (degrees south)" do.
struct AngleWords {
  std::optional<AngleUnit> unit{};
  int direction = 0;  // In which it counts.
};
AngleWords read_angle_words(std::string_view text, Axis axis);

// The value of --columns that picks these, such as "lon=X,lat=Y". A coordinate's direction, if any, makes
// "lon_west=X".
std::string as_columns_option(const GeometryColumns& columns, std::span<const std::string> names,
                              std::span<const std::string> directions = {});

}  // namespace geoarc::io
