// Which coordinates and arcs are refused.
#pragma once

#include "kernels/sphere/position.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr double kMaxLatitudeDeg = 90 + 1e-6;
inline constexpr double kMaxLongitudeDeg = 720;
inline constexpr double kAntipodalGapDeg = 1e-9;

// False for NaN.
template <class T>
GEOARC_INLINE MaskOf<T> in_range(const T& lon, const T& lat, AngleUnit unit) {
  const double degree = unit == AngleUnit::kDegrees ? 1 : radians_per_degree().hi;
  return (abs(lon) <= kMaxLongitudeDeg * degree) & (abs(lat) <= kMaxLatitudeDeg * degree);
}

GEOARC_INLINE bool in_range(const LonLat& point, AngleUnit unit) {
  return in_range(point.lon, point.lat, unit);
}

// Whether the ends leave the arc between them undefined. Requires both in range.
GEOARC_INLINE bool antipodal(const Position<double>& a, const Position<double>& b) {
  const double north = rounded(a.lat + b.lat);
  if (abs(north) > kAntipodalGapDeg) return false;
  // The haversine formula for the gap, whose own sines are too small to differ from their angles.
  const double sine = sin_cos(scaled(b.lon - a.lon - widen(180.0), 0.5)).sin.hi * 2 * degrees_per_radian().hi;
  const double east2 = sin_cos(a.lat).cos.hi * sin_cos(b.lat).cos.hi * sine * sine;
  return north * north + east2 <= kAntipodalGapDeg * kAntipodalGapDeg;
}

// The first vertex that is out of range or starts an antipodal arc; `count` if there is none.
GEOARC_OUTLINE std::size_t first_refused(const LonLat* vertices, std::size_t count, AngleUnit unit) {
  for (std::size_t i = 0; i < count; ++i) {
    if (!in_range(vertices[i], unit)) return i;
    // Few arcs end at the opposite latitude, and the others need no exact look.
    if (i == 0 || abs(vertices[i - 1].lat + vertices[i].lat) > 1e-5) continue;
    if (antipodal(position(vertices[i - 1], unit), position(vertices[i], unit))) return i - 1;
  }
  return count;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
