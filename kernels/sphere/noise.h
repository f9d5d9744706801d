// The length under which a stretch of line comes only of rounding in the data, as between two copies of a
// border.
#pragma once

#include <algorithm>

#include "kernels/math/constants.h"
#include "kernels/math/fixed_angle.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A micrometre. On a unit sphere and its like, it is no more than on a body of 100 km. On the largest, it is
// still 1e-15 rad, which is over two ulps of any arc's length.
inline FixedAngle noise_angle(double radius_m) {
  return to_fixed(widen(1e-6 / std::clamp(radius_m, 1e5, 1e9) * degrees_per_radian().hi));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
