// Areas as whole numbers, whose sums are exact and so do not depend on order, threads or device.
#pragma once

#include "kernels/zone/ring_side.h"

namespace geoarc {

// In units of 2^-114 of the sphere (2.5e-20 square metres on the Earth), in two's complement. Sums round a
// ring are known only up to whole spheres, and overflow drops only such, so it does no harm.
using FixedArea = __uint128_t;

inline namespace GEOARC_TARGET {

// Less than this part of the sphere, 2.6e-14 square metres on the Earth, is rounding noise.
inline constexpr double kNoArea = 0x1p-94;

// Requires at most one sphere either way. Off by at most 2^-106 of the value, and one unit.
GEOARC_INLINE FixedArea to_fixed_area(const Dd<double>& spheres) {
  const auto coarse = static_cast<std::int64_t>(spheres.hi * 0x1p62);
  const double rest = (spheres.hi * 0x1p62 - static_cast<double>(coarse)) + spheres.lo * 0x1p62;
  return (static_cast<FixedArea>(coarse) << 52) +
         static_cast<FixedArea>(static_cast<std::int64_t>(rest * 0x1p48)) * 16;
}

GEOARC_INLINE FixedArea times(int factor, FixedArea area) { return static_cast<FixedArea>(factor) * area; }

// Requires under 2^13 spheres either way.
GEOARC_INLINE Dd<double> to_spheres(FixedArea area) { return scaled(from_signed_fixed(area), 0x1p-24); }

// The same, less the nearest whole number.
GEOARC_INLINE Dd<double> less_whole_spheres(FixedArea area) {
  return to_spheres(static_cast<FixedArea>(static_cast<__int128_t>(area << 14) >> 14));
}

GEOARC_INLINE Dd<double> sphere_area_m2(double radius_m) {
  return radians_per_degree() * widen(720.0) * widen(radius_m) * widen(radius_m);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
