// Which side of a ring is enclosed, from sums over its edges.
#pragma once

#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Signed, and summed as FixedAngle is. Areas are in units that make the whole sphere 360.
// Requires a size under 1024.
GEOARC_INLINE FixedAngle to_signed_fixed(const Dd<double>& area) {
  const FixedAngle size = 2 * to_fixed(scaled(abs(area), 0.5));
  return area.hi < 0 ? -size : size;
}

// The triangle between an edge and the antipode of `probe` (Van Oosterom and Strackee). A ring's triangles
// add up to the area on its left, less the whole sphere if the probe is there.
template <class T>
GEOARC_INLINE Dd<T> fan_area(const Arc<T>& edge, const Vec3<double>& probe) {
  const Vec3<Dd<T>> apex{widen(T(-probe.x)), widen(T(-probe.y)), widen(T(-probe.z))};
  return atan2_degrees(dot(apex, edge.normal), norm(apex) * (widen(T(1.0)) + dot(edge.start, edge.end)) +
                                                   dot(apex, edge.start + edge.end));
}

// The trapezium between an edge and the equator, on the equal-area map that has straight meridians.
template <class T>
GEOARC_INLINE Dd<T> flat_area(const Position<T>& from, const Position<T>& to, const Arc<T>& edge) {
  return scaled((from.lon - to.lon) * (edge.start.z + edge.end.z), 0.25);
}

// Whether a flat map shows the edge going the long way round.
template <class T>
GEOARC_INLINE MaskOf<T> jumps_across_map(const Position<T>& from, const Position<T>& to) {
  constexpr double kAtPoleDeg = 90 - 1e-6;
  return (abs((to.lon - from.lon).hi) > 180.0) & (min(abs(from.lat.hi), abs(to.lat.hi)) <= kAtPoleDeg);
}

// Whether the ring encloses the probe. Its fan is then a whole sphere away from the area that it should
// enclose: about what the map shows for an ocean, else under a hemisphere. The map also settles a tie.
GEOARC_INLINE bool encloses_probe(FixedAngle fan, FixedAngle flat, bool jumps) {
  const auto size_of = [](FixedAngle area) { return area >> 127 != 0 ? -area : area; };
  const bool is_ocean = !jumps && size_of(flat) > to_fixed(widen(180 - 1e-12));
  return size_of(is_ocean ? fan - flat : fan) > to_fixed(widen(180.0));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
