// Times and durations as whole numbers, whose sums are exact and so do not depend on order, threads or
// device.
#pragma once

#include <cmath>
#include <cstddef>

#include "kernels/math/fixed_angle.h"

namespace geoarc {

// In units of 2^-56 s, and in two's complement.
using FixedTime = __uint128_t;

inline constexpr double kMaxTimeS = 1e14;

inline namespace GEOARC_TARGET {

// Requires |seconds| <= 2 kMaxTimeS. Exact from 1/16 s on, and otherwise off by at most one unit.
GEOARC_INLINE FixedTime to_fixed_time(double seconds) { return to_fixed(widen(seconds * 0x1p-34)); }

// Exact up to 2^48 s, which is 9 million years. Its hi is then the correctly rounded value.
GEOARC_INLINE Dd<double> to_seconds(FixedTime time) {
  const bool is_negative = time >> 127 != 0;
  return scaled(to_degrees(is_negative ? -time : time), is_negative ? -0x1p34 : 0x1p34);
}

// The time between two places on a line, each a fraction of the way along the arc from a vertex. A place has
// one time, whichever stretch ends there, so the durations of a line's stretches add up to exactly its own.
struct Duration {
  FixedTime time = 0;  // 0 unless it is known.
  bool is_known;       // Neither place lacks a time.

  GEOARC_INLINE Duration(const double* times_s, std::size_t from, double from_fraction, std::size_t to,
                         double to_fraction)
      : is_known(has_time(times_s + from, from_fraction) && has_time(times_s + to, to_fraction)) {
    if (is_known) time = time_at(times_s + to, to_fraction) - time_at(times_s + from, from_fraction);
  }

  GEOARC_INLINE double seconds() const { return is_known ? to_seconds(time).hi : double{NAN}; }

 private:
  static GEOARC_INLINE bool has_time(const double* arc, double fraction) {
    return (fraction == 1 || !std::isnan(arc[0])) && (fraction == 0 || !std::isnan(arc[1]));
  }

  // Off by under 2^-52 of the arc's duration, where a double since 1970 would be off by 0.1 microsecond.
  static GEOARC_INLINE FixedTime time_at(const double* arc, double fraction) {
    if (fraction == 0 || fraction == 1) return to_fixed_time(arc[fraction == 0 ? 0 : 1]);
    return to_fixed_time(arc[0]) + to_fixed_time(fraction * (arc[1] - arc[0]));
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
