// Whether a line crosses an edge, under a symbolic perturbation that leaves no case of touching. All lines
// and points are first turned about one skew axis, by less than the arithmetic counts as a gap. That is a
// real motion, so the crossings add up to the right side of every ring.
#pragma once

#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// So small that a point changes sides only if Offset finds it on the great circle.
inline constexpr double kPerturbationRad = kNoGap / 4;

GEOARC_INLINE Vec3<Dd<double>> widen_vector(const Vec3<double>& point) {
  return {widen(point.x), widen(point.y), widen(point.z)};
}

// The point is turned by `turn_rad`, and the arc stays. `left` is the point's Offset before that.
template <class T>
GEOARC_INLINE MaskOf<T> is_left_once_turned(const Arc<T>& arc, const Vec3<Dd<T>>& point, const T& left,
                                            double turn_rad) {
  constexpr double kRoundingNoise = 0x1p-98;
  const Vec3<T> axis{0.5772156649015329, -0.3010299956639812, 0.6931471805599453};
  const T moved = dot(rounded(arc.normal), cross(axis, rounded(point))) * turn_rad;
  return select(abs(left) > arc.sin.hi * kRoundingNoise, left, T(0.0)) + moved > 0.0;
}

GEOARC_INLINE bool is_left_once_turned(const Arc<double>& arc, const Vec3<Dd<double>>& point,
                                       double turn_rad) {
  return is_left_once_turned(arc, point, Offset<double>(arc, point).left.hi, turn_rad);
}

GEOARC_OUTLINE bool crosses_once_perturbed(const Arc<double>& line, const Arc<double>& edge) {
  const bool ends_left = is_left_once_turned(edge, line.end, kPerturbationRad);
  return is_left_once_turned(edge, line.start, kPerturbationRad) != ends_left &&
         is_left_once_turned(line, edge.start, -kPerturbationRad) == ends_left &&
         is_left_once_turned(line, edge.end, -kPerturbationRad) != ends_left;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
