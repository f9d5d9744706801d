// A packed 8-ary tree over a layer's runs, as kernels see it.
#pragma once

#include "kernels/index/run.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Node n is lane n % 8 of family n / 8. The runs' nodes come first, in the order of the runs, and the root
// last.
using NodeId = std::uint32_t;

// Eight siblings. Unused lanes come last and have empty boxes.
struct Family {
  Boxes boxes;
  Octet<float> sizes;
  Octet<std::uint32_t> children;  // An inner node's family of children, or a run's first vertex.

  GEOARC_INLINE void set(int index, const Box& box, float size, std::uint32_t family_of_children) {
    set_lane(boxes.low, index, box.low);
    set_lane(boxes.high, index, box.high);
    sizes.set(index, size);
    children.set(index, family_of_children);
  }
};

struct TimeSpans {
  Octet<double> from, until;
};

struct TreeView {
  const Run* runs;
  const Family* families;
  const Slabs* slabs;      // One for each family, or null.
  const TimeSpans* times;  // Likewise.
  NodeId first_inner, root;

  GEOARC_INLINE bool is_run(NodeId node) const { return node < first_inner; }
  GEOARC_INLINE Box box(NodeId node) const { return lane(families[node / 8].boxes, lane_of(node)); }
  GEOARC_INLINE float size(NodeId node) const { return families[node / 8].sizes[lane_of(node)]; }
  GEOARC_INLINE std::uint32_t children(NodeId node) const {
    return families[node / 8].children[lane_of(node)];
  }
  GEOARC_INLINE Slab slab(NodeId node) const { return lane(slabs[node / 8], lane_of(node)); }

  static GEOARC_INLINE int lane_of(NodeId node) { return static_cast<int>(node % 8); }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
