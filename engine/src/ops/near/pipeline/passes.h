// From the intervals that the search finds to passes, each with its least distance.
#pragma once

#include "engine/src/ops/near/pipeline/near_query.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct PassSpan {
  std::uint32_t feature;  // Of B.
  Along entry, exit;
};

// A place on an arc, with its coordinates in the unit of the results.
struct PlaceOnArc {
  VertexIndex arc;
  std::uint32_t part;
  double fraction;
  LonLat at;
};

// The least distance of one pass, or a candidate for it.
struct Approach {
  PlaceOnArc a, b;
  double distance_m;
  double rivalry;  // Decides among candidates, before their order along A and B.
  std::uint32_t pass;
  Inside inside;
  std::int8_t side;

  GEOARC_INLINE bool is_in_group_of(const Approach& other) const { return pass == other.pass; }

  // What is inside a polygon has no arc there, so it yields to one at the same place.
  GEOARC_INLINE bool beats(const Approach& other) const {
    if (rivalry != other.rivalry) return rivalry < other.rivalry;
    const Along on_a{inside == Inside::kBInA ? kNoVertex : a.arc, a.fraction};
    const Along other_on_a{other.inside == Inside::kBInA ? kNoVertex : other.a.arc, other.a.fraction};
    if (on_a < other_on_a || other_on_a < on_a) return on_a < other_on_a;
    if (inside != other.inside) return inside < other.inside;
    return Along{b.arc, b.fraction} < Along{other.b.arc, other.b.fraction};
  }
};

// Sorted by B's feature, and then along A.
struct FoundPasses {
  Buffer<Approach> approaches;  // One for each pass.
  Buffer<PassSpan> spans;       // By Approach::pass.
};

// Whether the caller reads Approach::side.
enum class Sides : std::uint8_t { kNeeded, kUnused };

FoundPasses find_passes(Executor& exec, NearQuery& query, Sides sides);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
