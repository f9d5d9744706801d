// Lengths as whole numbers, whose sums are exact and so do not depend on order, threads or device.
#pragma once

#include "kernels/math/double_double.h"

namespace geoarc {

// In units of 2^-90 degree (9e-23 m), up to 2^38 degrees (760 million times round the globe).
using FixedAngle = __uint128_t;

inline namespace GEOARC_TARGET {

// Requires |degrees| < 512, or < 2^15 if its lo is 0. Off by at most one unit. A negative one wraps round.
GEOARC_INLINE FixedAngle to_fixed(const Dd<double>& degrees) {
  const double coarse = round_even(degrees.hi * 0x1p36);
  const double rest = degrees.hi * 0x1p36 - coarse;
  const auto fine = static_cast<std::int64_t>(rest * 0x1p54);
  const double finest = (rest * 0x1p54 - static_cast<double>(fine)) + degrees.lo * 0x1p90;
  return (static_cast<FixedAngle>(static_cast<std::int64_t>(coarse)) << 54) +
         static_cast<FixedAngle>(fine + static_cast<std::int64_t>(round_even(finest)));
}

GEOARC_INLINE Dd<double> to_degrees(FixedAngle angle) {
  constexpr std::int64_t kLow43 = (std::int64_t{1} << 43) - 1;
  const auto top = static_cast<double>(static_cast<std::int64_t>(angle >> 86));
  const auto middle = static_cast<double>(static_cast<std::int64_t>(angle >> 43) & kLow43);
  const auto bottom = static_cast<double>(static_cast<std::int64_t>(angle) & kLow43);
  return ordered_sum(top * 0x1p-4, middle * 0x1p-47) + widen(bottom * 0x1p-90);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
