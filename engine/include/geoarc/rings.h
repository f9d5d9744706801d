// What rings enclose, and which are holes. docs/zones.md has the rules, which every verb follows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"

namespace geoarc {

// Whether clip() finds the point in a polygon of this one ring: inside it, or on it. It looks at every edge,
// on the calling thread. Throws CoordinateError for a refused point, vertex or arc, or an open ring.
bool ring_encloses(std::span<const LonLat> ring, LonLat point, AngleUnit unit = AngleUnit::kDegrees);

struct RingNesting {
  // For each ring of the result, its index in the input. Shells keep their order, and each is followed by its
  // holes in theirs. So each feature's rings stay in their range, and its feature_offsets still hold.
  std::vector<std::int64_t> order;
  std::vector<std::int64_t> polygon_offsets;  // Into `order`.
};

// Groups each feature's rings into polygons, for formats that do not. They may come in any order and winding,
// and their polygon_offsets are ignored. A ring that lies inside an odd number of its feature's other rings
// is a hole, of the innermost shell around it. It may stick out by `tolerance_m`.
// Throws CoordinateError for a refused vertex or arc or an open ring, in a feature that has several rings.
RingNesting nest_rings(Engine& engine, const Polygons& rings, double tolerance_m = 1,
                       double radius_m = kEarthRadiusM);

}  // namespace geoarc
