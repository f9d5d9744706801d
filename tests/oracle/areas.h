// Areas the slow way. Meridians through every vertex and crossing cut the sphere into trapezoids that no edge
// enters, and each is asked about at its middle.
#pragma once

#include <cstdint>
#include <map>

#include "geoarc/area.h"
#include "oracle/real.h"

namespace geoarc::oracle {

// All in steradians, of arcs alone. They require feature_offsets.

Real area_of(const Polygons& layer, std::int64_t feature);

Real shared_area(const Polygons& a, std::int64_t a_feature, const Polygons& b, std::int64_t b_feature);

// By the number of the cell.
std::map<std::int64_t, Real> areas_in_cells(const Polygons& layer, std::int64_t feature,
                                            const LonLatGrid& grid);

// Of the part that two boxes of meridians and parallels share. Each is west, east, south and north in
// degrees.
using LonLatBox = std::array<double, 4>;
Real shared_area(const LonLatBox& a, const LonLatBox& b);

}  // namespace geoarc::oracle
