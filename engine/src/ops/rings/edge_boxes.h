// Boxes round the arcs between rough vectors, for host code that keeps a ring's edges in a BoxTree.
#pragma once

#include "engine/src/index/box_tree.h"
#include "kernels/sphere/rough.h"

namespace geoarc {

inline AlignedBox<3> box_at(const Vec3<double>& point) {
  return {{point.x, point.y, point.z}, {point.x, point.y, point.z}};
}

// An arc strays from its chord by no more.
inline double bulge(const Vec3<double>& from, const Vec3<double>& to) {
  return dot(to - from, to - from) / 4;
}

inline AlignedBox<3> box_of_arc(const Vec3<double>& from, const Vec3<double>& to) {
  AlignedBox<3> box = box_at(from);
  box.add(box_at(to));
  return box.padded(bulge(from, to) + kRoughError);
}

// Calls visit(edge) for at least the edges that come within `distance` of the arc.
template <class Visit>
void for_edges_near(const BoxTree<3>& edges, const Vec3<double>& from, const Vec3<double>& to,
                    double distance, const Visit& visit) {
  const AlignedBox<3> around = box_of_arc(from, to).padded(distance);
  const Vec3<double> left = cross(from, to - from);
  const double normal[] = {left.x, left.y, left.z};
  const double slack = (distance + kRoughError) * manhattan_norm(left);
  const auto may_be_near = [&](const AlignedBox<3>& box) {
    if (!box.meets(around)) return false;
    double least = 0;
    double most = 0;
    for (int axis = 0; axis < 3; ++axis) {
      least += std::min(normal[axis] * box.low[axis], normal[axis] * box.high[axis]);
      most += std::max(normal[axis] * box.low[axis], normal[axis] * box.high[axis]);
    }
    return least <= slack && most >= -slack;
  };
  edges.search(may_be_near, visit);
}

}  // namespace geoarc
