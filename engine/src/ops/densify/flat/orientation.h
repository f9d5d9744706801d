// Exact tests on the points of a flat map.
#pragma once

#include <array>

#include "geoarc/geometry.h"
#include "kernels/math/double_double.h"

namespace geoarc::flat {

// From west to east, and on one meridian from south to north.
inline bool is_before(const LonLat& a, const LonLat& b) {
  return a.lon < b.lon || (a.lon == b.lon && a.lat < b.lat);
}

// The determinant's six products are each exactly two doubles. They are added up without rounding, as a
// list of parts whose bits do not overlap (Shewchuk's expansions), so the largest part has the sum's sign.
inline int exact_orientation(const LonLat& a, const LonLat& b, const LonLat& c) {
  const double factors[6][2] = {{a.lon, b.lat},  {-a.lat, b.lon}, {b.lon, c.lat},
                                {-b.lat, c.lon}, {c.lon, a.lat},  {-c.lat, a.lon}};
  std::array<double, 12> parts{};
  std::size_t count = 0;
  for (const auto& [x, y] : factors) {
    for (double carry : {x * y, fma(x, y, -(x * y))}) {
      for (std::size_t i = 0; i < count; ++i) {
        const Dd<double> sum = two_sum(carry, parts[i]);
        parts[i] = sum.lo;
        carry = sum.hi;
      }
      parts[count++] = carry;
    }
  }
  while (count > 1 && parts[count - 1] == 0) --count;
  return static_cast<int>(parts[count - 1] > 0) - static_cast<int>(parts[count - 1] < 0);
}

// +1 if c is to the left of the line from a to b, -1 if to the right, and 0 if on it.
inline int orientation(const LonLat& a, const LonLat& b, const LonLat& c) {
  const double left = (b.lon - a.lon) * (c.lat - a.lat);
  const double right = (b.lat - a.lat) * (c.lon - a.lon);
  const double error = 0x1p-51 * (abs(left) + abs(right));  // Each product has three roundings.
  if (abs(left - right) > error) return left > right ? 1 : -1;
  return error == 0 || c == b ? 0 : exact_orientation(a, b, c);
}

}  // namespace geoarc::flat
