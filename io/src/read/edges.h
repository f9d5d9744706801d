// Edges that are straight in the source CRS, and how they differ from arcs.
#pragma once

#include "read/crs.h"
#include "read/piece.h"

namespace geoarc::io {

inline constexpr double kMaxAddedVertices = 200e6;

// The distance from `point` to the arc between two others, all in degrees, on the unit sphere.
double distance_to_arc_rad(LonLat point, LonLat from, LonLat to);

// Maps the layer's vertices, and adds enough between them for the arcs to stay within the job's edge error.
void follow_edges(const FileJob& job, const Projection& project, double radius_m, Layer& layer);

// For a projected layer that has not been mapped yet.
Stray measure_stray(const Layer& layer, const Crs& crs, const Projection& project, double edge_error_m);

}  // namespace geoarc::io
