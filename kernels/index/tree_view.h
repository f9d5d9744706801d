// A packed R-tree over a layer's runs, with eight children to a node, as kernels see it.
#pragma once

#include "kernels/index/motion.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Node n is lane n % 8 of family n / 8. The runs' nodes come first, in the order of the runs, and the root
// last.
using NodeId = std::uint32_t;
inline constexpr NodeId kNoNode = 0xffffffff;

// Eight siblings. Unused lanes come last and have empty boxes.
struct Family {
  Boxes boxes;
  Octet<float> sizes;
  Octet<std::uint32_t> children;  // An inner node's family of children, or a run's first vertex.

  GEOARC_INLINE void set(int index, const IndexBox& box, float size, std::uint32_t family_of_children) {
    set_lane(boxes.low, index, box.low);
    set_lane(boxes.high, index, box.high);
    sizes.set(index, size);
    children.set(index, family_of_children);
  }
};

// The lowest and the highest feature that each node has a run of.
struct FeatureSpans {
  Octet<std::uint32_t> first, last;
};

struct TreeView {
  const Run* runs;
  const Family* families;
  NodeId first_inner, root;

  // Each is null, or has one entry for each family.
  const OrientedBoxes* oriented_boxes;
  const Motions* motions;
  const FeatureSpans* features;
  const Octet<float>* margins;  // See WalkRules::margin.

  // Null, or as kernels/index/hull.h describes.
  Vec3<float>* hull_corners;
  std::uint8_t* hull_sizes;

  GEOARC_INLINE bool is_run(NodeId node) const { return node < first_inner; }
  GEOARC_INLINE IndexBox box(NodeId node) const { return lane(families[node / 8].boxes, lane_of(node)); }
  GEOARC_INLINE float size(NodeId node) const { return families[node / 8].sizes[lane_of(node)]; }
  GEOARC_INLINE std::uint32_t children(NodeId node) const {
    return families[node / 8].children[lane_of(node)];
  }
  GEOARC_INLINE OrientedBox oriented_box(NodeId node) const {
    return lane(oriented_boxes[node / 8], lane_of(node));
  }
  GEOARC_INLINE Motion motion(NodeId node) const { return lane(motions[node / 8], lane_of(node)); }
  GEOARC_INLINE double duration(NodeId node) const {
    return motions[node / 8].until[lane_of(node)] - motions[node / 8].from[lane_of(node)];
  }
  GEOARC_INLINE std::uint32_t first_feature(NodeId node) const {
    return features[node / 8].first[lane_of(node)];
  }
  GEOARC_INLINE bool has_one_feature(NodeId node) const {
    return first_feature(node) == features[node / 8].last[lane_of(node)];
  }
  GEOARC_INLINE float margin(NodeId node) const {
    return margins == nullptr ? 0 : margins[node / 8][lane_of(node)];
  }

  static GEOARC_INLINE int lane_of(NodeId node) { return static_cast<int>(node % 8); }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
