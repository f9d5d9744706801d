// Joins stretches across the closes of rings, on the host. It needs numbers of arcs, and no coordinates.
#pragma once

#include <span>
#include <vector>

#include "kernels/contact/stretch.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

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

Chains join_stretches(std::span<const Stretch> stretches, bool one_layer);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
