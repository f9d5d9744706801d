// One ring on the host, without an index.
#pragma once

#include <span>

#include "kernels/zone/ring_side.h"

namespace geoarc {

const ReferencePoint& reference_point();

// Requires a usable ring. The fan is summed only if the side depends on it.
RingSums sums_of(const Line& ring);

// Throws CoordinateError for a refused vertex or arc of this part, or if it is open.
void require_usable_ring(const Lines& rings, std::int64_t part);

// Whether the ring holds the point, on its boundary too. Requires a usable ring and a point in range.
bool ring_holds(std::span<const LonLat> ring, LonLat point, AngleUnit unit);

}  // namespace geoarc
