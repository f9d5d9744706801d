// A place at which a line is to be cut. Its type is the same on all back ends, so that host code can hold
// lists of them.
#pragma once

#include <cstdint>

#include "geoarc/geometry.h"

namespace geoarc {

struct SplitPoint {
  double along_hi, along_lo;  // Degrees from the vertex, as a double-double. 0 only at the vertex.
  LonLat at;
  VertexIndex vertex;
  std::uint32_t other;  // The other line's vertex there, or the one before. It orders points that coincide.
};

}  // namespace geoarc
