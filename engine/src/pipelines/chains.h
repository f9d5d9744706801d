// Joins stretches into whole overlaps, on the host. Only numbers of arcs are needed, and no coordinates.
#pragma once

#include <span>
#include <vector>

#include "kernels/contact/stretch.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A point of an overlap, on arcs that share a piece there.
struct OverlapPoint {
  VertexIndex a, b;
  Spot spot;
};

// A longest part of an overlap in which A's vertex numbers rise. Legs do not depend on where stretches were
// cut to keep walks short, and so neither does the sum of their lengths.
struct Leg {
  OverlapPoint from, to;
};

struct Chain {
  OverlapPoint start, end;
  std::uint64_t first_leg, end_leg;
  std::int8_t way;
  bool whole_ring;
};

struct Chains {
  std::vector<Chain> chains;
  std::vector<Leg> legs;
};

Chains join_stretches(std::span<const Column<Stretch>> stretches, bool one_layer);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
