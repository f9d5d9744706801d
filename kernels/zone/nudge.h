// Whether a line crosses an edge, with no case of touching: all lines and points are first turned about one
// odd axis by less than a gap. That is a real motion, so crossings add up to the right side of every ring.
#pragma once

#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// It changes no side that Offset is sure of.
inline constexpr double kNudgeRad = kNoGap / 4;

// `turn_rad` turns the point against the arc.
GEOARC_INLINE bool is_left_once_turned(const Arc<double>& arc, const Vec3<Dd<double>>& point,
                                       double turn_rad) {
  constexpr double kRoundingNoise = 0x1p-98;
  const Vec3<double> axis{0.5772156649015329, -0.3010299956639812, 0.6931471805599453};
  const double left = Offset<double>(arc, point).left.hi;
  const double moved = dot(rounded(arc.normal), cross(axis, rounded(point))) * turn_rad;
  return (abs(left) > arc.sin.hi * kRoundingNoise ? left : 0) + moved > 0;
}

GEOARC_OUTLINE bool crosses_once_nudged(const Arc<double>& line, const Arc<double>& edge) {
  const bool ends_left = is_left_once_turned(edge, line.end, kNudgeRad);
  return is_left_once_turned(edge, line.start, kNudgeRad) != ends_left &&
         is_left_once_turned(line, edge.start, -kNudgeRad) == ends_left &&
         is_left_once_turned(line, edge.end, -kNudgeRad) != ends_left;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
