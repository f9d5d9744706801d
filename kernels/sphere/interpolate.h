// Values between vertices.
#pragma once

#include <cstddef>

#include "kernels/simd/scalar.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// See geoarc::interpolate.
GEOARC_INLINE double value_along(const double* values, std::size_t vertex, double fraction) {
  if (fraction == 0) return values[vertex];
  if (fraction == 1) return values[vertex + 1];
  return fma(fraction, values[vertex + 1] - values[vertex], values[vertex]);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
