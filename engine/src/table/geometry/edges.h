// Turns edges that are not arcs into chains of arcs. docs/geometry.md says which those are.
#pragma once

#include "engine/src/table/geometry/datum.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// The distance from `point` to the arc between two others, all in degrees, on the unit sphere.
double distance_to_arc_rad(LonLat point, LonLat from, LonLat to);

// In a geographic CRS, where `half_turn` is 180 degrees: rings follow their parallels and, where they must,
// the flat map.
void follow_ring_edges(const ReadJob& job, double half_turn, double radius_m, Layer& layer);

// Likewise: gives each edge from pole to pole along one meridian a vertex on the equator.
void split_meridians(double half_turn, Layer& layer);

// Which parts have edges that are straight in the source CRS.
enum class Straight : std::uint8_t { kNone, kRings, kAll };

// Gives the layer the `mapped` vertices in place of its own, and enough between them for the arcs to stay
// within the job's edge error. `metres_per_unit` is 0 unless the source is projected.
void follow_straight_edges(const ReadJob& job, const Projection& project, Straight parts,
                           double metres_per_unit, double radius_m, Column<LonLat> mapped, Layer& layer);

// Of the lines of a projected layer that has not been mapped yet.
Stray measure_stray(const Layer& layer, const Crs& crs, const Projection& project, double edge_error_m);

}  // namespace geoarc::io
