// Polygons as a flat map shows them, with straight edges in longitude and latitude.
#pragma once

#include <cstdint>
#include <string>

#include "geoarc/geometry.h"

namespace geoarc::oracle {

// Both require feature_offsets and polygon_offsets.

// Whether the point is in some outer ring of the feature, and in none of that ring's holes.
bool map_shows(const Polygons& layer, std::int64_t feature, LonLat point);

// Which of the OGC's rules for a multipolygon the feature breaks, or nothing. It compares all pairs of edges.
std::string why_invalid_on_map(const Polygons& layer, std::int64_t feature);

}  // namespace geoarc::oracle
