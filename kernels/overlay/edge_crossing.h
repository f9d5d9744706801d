// Whether and where the edges of two boundaries cross. A's are perturbed as lines are in zones, so edges
// never just touch, and those that coincide enclose slivers of no area.
#pragma once

#include "kernels/zone/perturbation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
GEOARC_INLINE Vec3<T> leading(const Vec3<Dd<T>>& exact) {
  return {exact.x.hi, exact.y.hi, exact.z.hi};
}

// Lane i is the vector at address_of(i).
template <class T, class F>
GEOARC_INLINE Vec3<Dd<T>> gather_vectors(const F& address_of) {
  return {gather_dd<T>([&](int i) { return &address_of(i)->x; }),
          gather_dd<T>([&](int i) { return &address_of(i)->y; }),
          gather_dd<T>([&](int i) { return &address_of(i)->z; })};
}

// An arc between unit vectors that are not nearly antipodal.
template <class T>
struct ExactEdge {
  Vec3<Dd<T>> start, end;

  // Lane i starts at start_of(i), and ends at the next vector.
  template <class F>
  static GEOARC_INLINE ExactEdge gather(const F& start_of) {
    return {gather_vectors<T>(start_of), gather_vectors<T>([&](int i) { return start_of(i) + 1; })};
  }

  // Its sine has only a double's digits.
  GEOARC_KERNEL Arc<T> arc() const {
    const Vec3<Dd<T>> normal = cross(start, end - start);
    return {start, end, normal, widen(norm(leading(normal)))};
  }
};

// As bits, the lanes in which A crosses B, and of those the ones in which it ends on B's left.
struct CrossingLanes {
  unsigned crosses, to_left;

  // From which ends are on the other edge's left.
  static GEOARC_INLINE CrossingLanes of(unsigned a_start, unsigned a_end, unsigned b_start, unsigned b_end) {
    return {(a_start ^ a_end) & ~(b_start ^ a_end) & (b_end ^ a_end), a_end};
  }

  GEOARC_INLINE int direction(int lane_index) const { return (to_left >> lane_index & 1U) != 0 ? 1 : -1; }
};

template <class T>
GEOARC_OUTLINE CrossingLanes exact_crossing_lanes(const ExactEdge<T>& a, const ExactEdge<T>& b) {
  const auto is_left = [](const Arc<T>& arc, const Vec3<Dd<T>>& point, double turn_rad) {
    return bits(is_left_once_turned(arc, point, Offset<T>(arc, point).left.hi, turn_rad));
  };
  const Arc<T> of_a = a.arc();
  const Arc<T> of_b = b.arc();
  return CrossingLanes::of(is_left(of_b, a.start, kPerturbationRad), is_left(of_b, a.end, kPerturbationRad),
                           is_left(of_a, b.start, -kPerturbationRad),
                           is_left(of_a, b.end, -kPerturbationRad));
}

template <class T>
GEOARC_INLINE CrossingLanes crossing_lanes(const ExactEdge<T>& a, const ExactEdge<T>& b) {
  const Vec3<T> origin = leading(a.start);
  const Vec3<T> a_end = leading(a.end) - origin;
  const Vec3<T> b_start = leading(b.start) - origin;
  const Vec3<T> b_end = leading(b.end) - origin;
  // Each vector is off by under 2^-52, which changes a determinant by at most that times the distance between
  // the other two. Rounding adds a few times as much.
  const T tolerance =
      (manhattan_norm(a_end) + manhattan_norm(b_start) + manhattan_norm(b_end) + 0x1p-48) * 0x1p-47;
  const Vec3<T> a_normal = cross(origin, a_end);
  const Vec3<T> b_normal = cross(leading(b.start), b_end - b_start);
  const T lefts[] = {-rough_dot(b_normal, b_start), rough_dot(b_normal, a_end - b_start),
                     rough_dot(a_normal, b_start), rough_dot(a_normal, b_end)};
  if (bits(min(min(abs(lefts[0]), abs(lefts[1])), min(abs(lefts[2]), abs(lefts[3]))) <= tolerance) != 0)
    return exact_crossing_lanes(a, b);
  return CrossingLanes::of(bits(lefts[0] > 0.0), bits(lefts[1] > 0.0), bits(lefts[2] > 0.0),
                           bits(lefts[3] > 0.0));
}

// A unit vector on the shorter of two edges that cross, and within 2^-100 of the other's great circle. At a
// small angle it may be far from the true crossing, but only along both edges, which changes no area. Where
// they coincide it is the shorter one's start.
template <class T>
GEOARC_KERNEL Vec3<Dd<T>> common_point(const ExactEdge<T>& a, const ExactEdge<T>& b) {
  const Vec3<T> a_chord = leading(a.end) - leading(a.start);
  const Vec3<T> b_chord = leading(b.end) - leading(b.start);
  const MaskOf<T> on_a = dot(a_chord, a_chord) < dot(b_chord, b_chord);
  const Vec3<Dd<T>> start = select(on_a, a.start, b.start);
  const Vec3<Dd<T>> end = select(on_a, a.end, b.end);
  const Vec3<Dd<T>> other = select(on_a, b.start, a.start);
  const Vec3<Dd<T>> normal = cross(other, select(on_a, b.end, a.end) - other);
  const Dd<T> start_gap = abs(dot(normal, start));
  const MaskOf<T> at_start = start_gap.hi <= manhattan_norm(leading(normal)) * 0x1p-99;
  const Vec3<Dd<T>> point = start * select(at_start, widen(T(1.0)), abs(dot(normal, end))) +
                            end * select(at_start, widen(T(0.0)), start_gap);
  return point * (widen(T(1.0)) / norm(point));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
