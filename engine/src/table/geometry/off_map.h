// PROJ turns many points that lie far off a projection's map into real places: a northing of 47,600,000 goes
// once round the globe. Such a point does not come back when its place is projected.
#pragma once

#include <cstdint>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// 1 for each vertex that is off the map of a projected CRS, or beyond two turns in a geographic one. Empty if
// none is.
BigVector<std::uint8_t> mark_off_map(const ReadJob& job, const Crs& crs, const Column<LonLat>& vertices);

}  // namespace geoarc::io
