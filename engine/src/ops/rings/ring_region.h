// Whether one ring lies inside another, to a tolerance. This is host code in plain doubles, the same for
// every back end. Distances are on the unit sphere.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/src/index/box_tree.h"
#include "kernels/sphere/rough.h"

namespace geoarc {

struct RoughRing {
  std::span<const LonLat> given;
  std::span<const Vec3<double>> points;  // The rough vectors of those. There is at least one.
  AngleUnit unit;
  bool is_inverted;
};

AlignedBox<3> box_of_vertices(const RoughRing& ring);

// It holds the vertices of every ring that RingRegion::holds_ring() accepts.
AlignedBox<3> box_of_region(const RoughRing& ring, double tolerance);

// What a ring encloses, with an index of its edges.
class RingRegion {
 public:
  explicit RingRegion(const RoughRing& ring);

  // Whether the other ring nowhere lies over `tolerance` outside, and somewhere lies clearly inside: by over
  // the tolerance, or by several times as much as it sticks out. So neither a repeat of this ring is inside,
  // nor a speck just outside it.
  bool holds_ring(const RoughRing& other, double tolerance);

 private:
  // The sides on which a ring has points that are over some distance from this one.
  struct Sides {
    bool inside = false, outside = false;
    bool is_clear = false;  // The last stretch that was looked at is that far away, so its side is known.
  };

  Sides sides_beyond(const RoughRing& other, double distance);
  void add_stretch(const Vec3<double>& from, const Vec3<double>& to, std::size_t first_near, double distance,
                   Sides& sides);
  bool holds_point(const Vec3<double>& point);

  RoughRing ring_;
  BoxTree<3> edges_;
  std::vector<std::size_t> near_;  // A stack of the edges near a stretch, near its half, and so on.
  std::optional<Vec3<double>> last_point_;
  bool holds_last_point_ = false;
};

}  // namespace geoarc
