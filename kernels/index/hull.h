// Convex hulls of the nodes in which a feature stays in one place, as a moored vessel does. Each run there
// has nearly the box of the whole, so boxes cannot tell two such vessels apart where their corners overlap.
#pragma once

#include "kernels/index/tree_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Up to this size (about 6 km), a node is flat enough for a hull in its tangent plane to be tight.
inline constexpr float kLargestHullSize = 1e-3 * kGridPerRadius;

// Whether an inner node is hardly larger than one of its children. Along a line that goes somewhere it is
// three to eight times as large.
GEOARC_INLINE bool stays_in_place(const TreeView& tree, NodeId node) {
  return tree.size(node) <= 2 * greatest(tree.families[tree.children(node)].sizes);
}

// Some of a node's vertices, counted in grid units from the low corner of its box.
struct Hull {
  static constexpr std::uint32_t kMostCorners = 64;

  Vec3<float>* corners;
  std::uint32_t count;  // 0 for a node without a hull. A run has all its vertices.

  // All that a node of this size holds is within this distance of its corners' convex hull. The last term
  // covers the sphere's curvature on all levels below, and the second their rounding in floats.
  static GEOARC_INLINE float slack(float size) {
    return 2 * float{kRoughError * kGridPerRadius} + size * (0x1p-18F + size / float{kGridPerRadius / 2});
  }

  GEOARC_INLINE Vec3<float> furthest_along(const Vec3<float>& axis) const {
    Vec3<float> furthest = corners[0];
    float most = rough_dot(axis, furthest);
    for (std::uint32_t i = 1; i < count; ++i) {
      const float along = rough_dot(axis, corners[i]);
      if (along > most) furthest = corners[i];
      most = max(most, along);
    }
    return furthest;
  }
};

// Where a node's corners are among those of all nodes. Also for the number of nodes.
GEOARC_INLINE std::size_t first_corner(const TreeView& tree, std::size_t node) {
  const std::size_t runs = min<std::size_t>(node, tree.first_inner);
  return runs * (kRunArcs + 1) + (node - runs) * Hull::kMostCorners;
}

GEOARC_INLINE bool has_hull(const TreeView& tree, NodeId node) {
  return tree.hull_sizes != nullptr && tree.hull_sizes[node] != 0;
}

GEOARC_INLINE Hull hull_of(const TreeView& tree, NodeId node) {
  return {tree.hull_corners + first_corner(tree, node), tree.hull_sizes[node]};
}

// Gift wrapping (Jarvis) around the hulls of an inner node's children. It works on whole numbers under 2^25
// in the tangent plane, so every turn is decided exactly.
class HullWrapper {
 public:
  GEOARC_INLINE HullWrapper(const TreeView& tree, NodeId node) : tree_(tree), node_(node) {
    const Vec3<double> up = convert<double>(tree.box(node).low);
    const double scale = 0x1p24 / tree.size(node);
    across_ = cross(up, abs(up.x) > abs(up.z) ? Vec3<double>{0, 0, 1} : Vec3<double>{1, 0, 0});
    along_ = cross(up, across_);
    across_ = across_ * (scale / norm(across_));
    along_ = along_ * (scale / norm(along_));
  }

  // Returns the number of corners, or 0 if there are too many.
  GEOARC_INLINE std::uint32_t wrap(Vec3<float>* corners) const {
    Corner first{{}, INFINITY, 0};
    for_each_corner([&](const Corner& other) {
      if (other.x < first.x || (other.x == first.x && other.y < first.y)) first = other;
    });
    Corner here = first;
    for (std::uint32_t count = 1; count <= Hull::kMostCorners; ++count) {
      corners[count - 1] = here.offset;
      here = after(here);
      if (here.x == first.x && here.y == first.y) return count;
    }
    return 0;
  }

 private:
  struct Corner {
    Vec3<float> offset;
    double x, y;
  };

  template <class F>
  GEOARC_INLINE void for_each_corner(const F& f) const {
    const NodeId first = 8 * tree_.children(node_);
    for (NodeId child = first; child < first + 8; ++child) {
      if (is_empty(tree_.box(child))) continue;
      const Vec3<float> shift = convert<float>(tree_.box(child).low - tree_.box(node_).low);
      const Hull hull = hull_of(tree_, child);
      for (std::uint32_t i = 0; i < hull.count; ++i) {
        const Vec3<float> offset = hull.corners[i] + shift;
        const Vec3<double> wide = convert<double>(offset);
        f(Corner{offset, round_even(dot(wide, across_)), round_even(dot(wide, along_))});
      }
    }
  }

  // The corner that has all others to its left as seen from `here`, and the furthest of several in line.
  GEOARC_INLINE Corner after(const Corner& here) const {
    const auto distance = [&](const Corner& to) { return abs(to.x - here.x) + abs(to.y - here.y); };
    Corner next = here;
    for_each_corner([&](const Corner& other) {
      const double left = (next.x - here.x) * (other.y - here.y) - (next.y - here.y) * (other.x - here.x);
      if (left < 0 || (left == 0 && distance(other) > distance(next))) next = other;
    });
    return next;
  }

  const TreeView& tree_;
  NodeId node_;
  Vec3<double> across_, along_;
};

// The point of a segment that is nearest to the origin.
GEOARC_INLINE Vec3<float> nearest_to_origin(const Vec3<float>& start, const Vec3<float>& end) {
  const Vec3<float> way = end - start;
  return start + way * min(max(-rough_dot(start, way) / max(rough_dot(way, way), 0x1p-40F), 0.0F), 1.0F);
}

// At most the distance between two hulls less `slack`, in grid units. B's corners count from `shift`. This is
// the method of Gilbert, Johnson and Keerthi for flat shapes: each step tries a better direction, and the gap
// along any direction is a valid bound. It stops once the gap is over `enough`.
GEOARC_KERNEL float gap_between(const Hull& a, const Hull& b, const Vec3<float>& shift, float slack,
                                float enough) {
  constexpr int kMostSteps = 10;
  slack += manhattan_norm(shift) * 0x1p-20F;
  // These are ways from a point of one hull to a point of the other. `shortest` lies between the first two.
  Vec3<float> one = b.corners[0] - a.corners[0] + shift;
  Vec3<float> other = one;
  Vec3<float> shortest = one;
  float gap = 0;
  for (int step = 0; step < kMostSteps && gap <= enough; ++step) {
    const float length = std::sqrt(rough_dot(shortest, shortest));
    if (length <= gap + 2 * slack) break;
    const Vec3<float> next = b.furthest_along(shortest * -1.0F) - a.furthest_along(shortest) + shift;
    gap = max(gap, rough_dot(next, shortest) / length - slack);
    const Vec3<float> with_one = nearest_to_origin(one, next);
    const Vec3<float> with_other = nearest_to_origin(other, next);
    const bool keeps_one = rough_dot(with_one, with_one) < rough_dot(with_other, with_other);
    (keeps_one ? other : one) = next;
    shortest = keeps_one ? with_one : with_other;
    if (rough_dot(shortest, shortest) >= length * length) break;  // The hulls overlap.
  }
  return gap;
}

// The same for the contents of two nodes, and 0 unless both have hulls.
GEOARC_INLINE float gap_between_hulls(const TreeView& a_tree, NodeId a, const TreeView& b_tree, NodeId b,
                                      float enough) {
  if (!has_hull(a_tree, a) || !has_hull(b_tree, b)) return 0;
  return gap_between(hull_of(a_tree, a), hull_of(b_tree, b),
                     convert<float>(b_tree.box(b).low - a_tree.box(a).low),
                     Hull::slack(a_tree.size(a)) + Hull::slack(b_tree.size(b)), enough);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
