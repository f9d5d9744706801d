// Joins sections across the closes of rings, on the host. It needs numbers of arcs, and no coordinates.
#pragma once

#include <span>
#include <vector>

#include "kernels/contact/overlap_section.h"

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

Chains join_sections(std::span<const OverlapSection> sections, bool one_layer);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
