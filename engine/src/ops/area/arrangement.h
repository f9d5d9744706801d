// The boundary of what some regions all hold. Their edges are cut wherever they meet, each chain between two
// cuts is kept if it parts inside from outside, and the chains are linked into rings. This is host code, the
// same for every back end.
#pragma once

#include <span>
#include <vector>

#include "engine/src/ops/area/region.h"

namespace geoarc {

// Each ring is closed, and has the inside on its left. Rings may touch themselves and each other.
struct ExactRings {
  std::vector<Position<double>> vertices;
  std::vector<std::int64_t> offsets{0};
};

// Rings that are known to meet nowhere need no search.
enum class RingContacts : bool { kNone, kPossible };

ExactRings common_boundary(std::span<const Region* const> regions, RingContacts contacts);

}  // namespace geoarc
