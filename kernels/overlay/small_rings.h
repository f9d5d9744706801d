// Two small rings against each other in floats, with one ring's corners in the lanes of an octet. That tells
// which of their edges may cross, and for nearly all pairs whether one's start lies in the other.
#pragma once

#include "kernels/area/fixed_area.h"
#include "kernels/index/run.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Bounds the sum of the sides of a small ring's box. Two whose boxes meet then lie within 75 degrees.
inline constexpr float kSmallRingSize = 0.5 * kGridPerRadius;

// One run that is a whole ring, in two cache lines.
struct SmallRing {
  Vec3<Octet<std::int32_t>> corners;  // In grid units. Spare lanes repeat the last.
  FixedArea area;                     // Its part of its feature's.
  VertexIndex first;
  std::uint32_t feature;
  std::int8_t sign;    // As in SignedOwner.
  std::uint8_t edges;  // A bit for each that has length.
  std::uint8_t vertices;
  bool is_convex;  // No corner is surely on the outer side of an edge.
  float size;      // Of its box.
};

// A ring's edges, for telling which side of them a point is on.
struct RingPlanes {
  Vec3<Octet<float>> corners;  // From some origin nearby.
  Vec3<Octet<float>> normals;  // Inwards.
  Octet<float> offsets;

  GEOARC_INLINE RingPlanes(const SmallRing& ring, const Vec3<std::int32_t>& origin)
      : corners(convert<float>(ring.corners - in_all_lanes(origin))),
        normals(
            cross(convert<float>(ring.corners) * Octet<float>(ring.sign / static_cast<float>(kGridPerRadius)),
                  next_lanes(corners) - corners)),
        offsets(rough_dot(normals, corners)) {}

  // For each edge.
  GEOARC_INLINE Octet<float> depth_of(const Vec3<float>& point) const {
    return rough_dot(normals, in_all_lanes(point)) - offsets;
  }

  // For each corner of another ring.
  GEOARC_INLINE Octet<float> depths_behind(int edge, const Vec3<Octet<float>>& points) const {
    return rough_dot(in_all_lanes(lane(normals, edge)), points) - offsets[edge];
  }
};

// The error of a depth among points within this distance. A corner is off by under 2 grid units, which
// changes a determinant by at most that times the distance between the other two. Floats round some 16 times.
GEOARC_INLINE float depth_tolerance(float distance) {
  return mul_add(distance, 0x1p-19F, 8.0F) * (distance + 8);
}

// As bits, the lanes of a depth that are surely positive and surely negative.
struct SureSides {
  unsigned inner, outer;

  GEOARC_INLINE SureSides(const Octet<float>& depth, float tolerance)
      : inner(bits(depth > tolerance)), outer(bits(depth < -tolerance)) {}

  GEOARC_INLINE unsigned same_as(unsigned other_inner, unsigned other_outer) const {
    return (inner & other_inner) | (outer & other_outer);
  }
};

GEOARC_INLINE bool is_nearly_convex(const SmallRing& ring) {
  const RingPlanes planes(ring, lane(ring.corners, 0));
  unsigned outer = 0;
  GEOARC_UNROLL for (int corner = 0; corner < static_cast<int>(kRunArcs); ++corner) outer |=
      bits(planes.depth_of(lane(planes.corners, corner)) < -depth_tolerance(ring.size));
  return (outer & ring.edges) == 0;
}

enum class Holding : std::uint8_t { kNo, kYes, kUnsure };

struct RingPairTest {
  std::uint64_t edge_pairs = 0;  // Bit 8 j + i is for A's edge i and B's edge j.
  Holding a_holds_start, b_holds_start;

  GEOARC_INLINE RingPairTest(const SmallRing& a, const SmallRing& b) {
    const Vec3<std::int32_t> origin = lane(b.corners, 0);
    const RingPlanes of_a(a, origin);
    const RingPlanes of_b(b, origin);
    // A point that is outside an edge by this much is outside the ring, though that is only nearly convex.
    const float tolerance = 3 * depth_tolerance(a.size + b.size);
    const SureSides b_start(-of_a.offsets, tolerance);
    SureSides from = b_start;
    unsigned a_start_inner = 0;
    unsigned a_start_outer = 0;
    GEOARC_UNROLL for (int j = 0; j < static_cast<int>(kRunArcs); ++j) {
      if (j + 1 >= b.vertices) break;
      const SureSides to(of_a.depth_of(lane(of_b.corners, j + 1)), tolerance);
      const SureSides corners(of_b.depths_behind(j, of_a.corners), tolerance);
      const unsigned apart =
          from.same_as(to.inner, to.outer) | corners.same_as(corners.inner >> 1, corners.outer >> 1);
      edge_pairs |= std::uint64_t{(a.edges & ~apart) * (b.edges >> j & 1U)} << 8 * j;
      a_start_inner |= (corners.inner & 1U) << j;
      a_start_outer |= (corners.outer & 1U) << j;
      from = to;
    }
    a_holds_start = holding(a, b_start.inner, b_start.outer);
    b_holds_start = holding(b, a_start_inner, a_start_outer);
  }

 private:
  static GEOARC_INLINE Holding holding(const SmallRing& ring, unsigned inner, unsigned outer) {
    const bool is_outside = (outer & ring.edges) != 0;
    const bool is_sure = ring.is_convex & (is_outside | ((inner & ring.edges) == ring.edges));
    return is_sure ? (is_outside ? Holding::kNo : Holding::kYes) : Holding::kUnsure;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
