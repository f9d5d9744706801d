// A quick look at whether anything in a tree is near a box.
#pragma once

#include "kernels/index/tree_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// False only if the box meets no run. Where finding out would cost more than indexing the box, it is true.
GEOARC_INLINE bool may_reach(const TreeView& tree, const IndexBox& box) {
  constexpr int kMostSteps = 32;
  constexpr int kMostWaiting = 24;
  const Boxes boxes = in_all_lanes(box);
  std::uint32_t waiting[kMostWaiting];
  int count = 0;
  std::uint32_t family = tree.children(tree.root);
  for (int step = 0; step < kMostSteps; ++step) {
    const Family& nodes = tree.families[family];
    unsigned found = overlapping(nodes.boxes, boxes);
    if (found == 0) {
      if (count == 0) return false;
      family = waiting[--count];
      continue;
    }
    if (tree.is_run(8 * family) || count + 7 > kMostWaiting) return true;
    // The children of siblings are consecutive families.
    const std::uint32_t first = nodes.children[0];
    family = first + lowest_bit(found);
    while ((found &= found - 1) != 0) waiting[count++] = first + lowest_bit(found);
  }
  return true;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
