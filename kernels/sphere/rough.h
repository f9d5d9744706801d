// Plain double unit vectors, for filters. They have an error bound, not reproducible bits.
#pragma once

#include "geoarc/geometry.h"
#include "kernels/math/constants.h"
#include "kernels/math/vector3.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// No rough vector is further than this from the true one (1.4 micrometres). Each of the two sines is off by
// at most 8e-14, each cosine by 4e-15, and rounding adds under 4e-15.
inline constexpr double kRoughError = 0x1p-42;

// Requires coordinates in range.
template <class T>
GEOARC_INLINE Vec3<T> rough_vector(const T& lon, const T& lat, AngleUnit unit) {
  const double per_half_turn = unit == AngleUnit::kDegrees ? 1.0 / 180 : degrees_per_radian().hi / 180;
  const T half_turns = lon * per_half_turn;
  const T whole = round_even(half_turns);
  const T east = half_turns - whole;
  const T north = min(max(lat * per_half_turn, T(-0.5)), T(0.5));
  const T flip_if_odd = mul_add(abs(mul_add(round_even(whole * 0.5), T(-2.0), whole)), T(-2.0), T(1.0));
  const T radius = rough_cosine_series(north * north) * flip_if_odd;
  return {radius * rough_cosine_series(east * east), radius * east * rough_sine_series(east * east),
          north * rough_sine_series(north * north)};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
