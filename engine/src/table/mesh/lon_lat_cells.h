// Cells that lie between meridians and parallels.
#pragma once

#include "engine/src/table/mesh/conventions.h"

namespace geoarc::io {

inline constexpr std::string_view kGridPrefix = "grid:";

// The cells of Grid(side), for a name such as "grid:0.25". Throws UsageError.
Mesh cells_of_grid(const std::string& name);

// From two bounds in any order. Longitudes go the short way, unless the centre or a whole turn says
// otherwise. Latitudes stop at the poles.
Interval interval_between(double one, double other, double centre, Axis axis);

// Nothing unless there are at least two centres, in order.
std::vector<Interval> half_way_between(std::span<const double> centres, Axis axis);

// Whether every cell is such a box. If they also stand in rows and columns, those replace the mesh's rings.
// Where columns and rows have no gaps or overlaps beyond rounding, it adds their edges.
bool find_grid(Mesh& mesh);

// A ring for each of these cells of a mesh with columns and rows. Its parallels are still to be followed.
void set_boxes(const Mesh& mesh, std::span<const std::int64_t> cells, Layer& layer);

// The same, with the parallels followed to this error.
Layer followed_boxes(const Mesh& mesh, std::span<const std::int64_t> cells, double error_m, double radius_m);

}  // namespace geoarc::io
