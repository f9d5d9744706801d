// The point of an arc that is nearest to a given point.
#pragma once

#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The same bits as Foot::degrees() has for a foot at this vertex.
template <class T>
GEOARC_OUTLINE Dd<T> degrees_to_vertex(const Vec3<Dd<T>>& point, const Vec3<Dd<T>>& vertex) {
  const Vec3<Dd<T>> turn = cross(vertex, point);
  const Dd<T> sine = sqrt(dot(turn, turn));
  return atan2_degrees(select(sine.hi > kNoGap, sine, widen(T(0.0))), dot(vertex, point));
}

// The arc may have no length. Where its ends are equally near, as from its pole, the foot is its start.
// A foot at a vertex has that vertex's own position, and the same distance on every arc that meets there.
template <class T>
class Foot {
 public:
  GEOARC_KERNEL Foot(const Position<T>& point, const Position<T>& from, const Position<T>& to)
      : from_(from), to_(to), point_(unit_vector(point)) {
    const Arc<T> arc = arc_between(from, to);
    const Vec3<Dd<T>> normal = unit_normal(arc);
    start_ = arc.start;
    forward_ = cross(normal, arc.start);
    left_ = dot(normal, point_);
    ahead_ = dot(forward_, point_);
    const Dd<T> past = dot(cross(normal, arc.end), point_);
    // The sum has the sign of how far the point lies beyond the arc's middle.
    constexpr double kNoise = 0x1p-97;
    const MaskOf<T> inside = (ahead_.hi > kNoGap) & (past.hi < -kNoGap);
    const MaskOf<T> end_is_nearer = (ahead_ + past).hi > kNoise;
    place_ = select(inside, T(kInside), select(end_is_nearer, T(kEnd), T(kStart)));

    const Vec3<Dd<T>> vertex = select(at_end(), arc.end, arc.start);
    const Vec3<Dd<T>> turn = cross(vertex, point_);
    const Dd<T> facing = dot(vertex, point_);
    base_ = dot(arc.start, point_);
    const Dd<T> root = sqrt(select(inside, ahead_ * ahead_ + base_ * base_, dot(turn, turn)));
    const Dd<T> sine = select(inside, abs(left_), root);
    degrees_ = atan2_degrees(select(sine.hi > kNoGap, sine, widen(T(0.0))), select(inside, root, facing));
  }

  // From the point to the foot. Off by under 2^-98 rad plus 2^-65 of itself; 0 for what is no gap.
  GEOARC_INLINE const Dd<T>& degrees() const { return degrees_; }

  // +1 if the point is left of the arc's great circle, -1 if right, 0 if on it or if the arc has no length.
  GEOARC_INLINE T side() const {
    return select(left_.hi > kNoGap, T(1.0), select(left_.hi < -kNoGap, T(-1.0), T(0.0)));
  }

  GEOARC_INLINE MaskOf<T> at_start() const { return place_ == kStart; }
  GEOARC_INLINE MaskOf<T> at_end() const { return place_ == kEnd; }

  // For coordinates_in().
  GEOARC_KERNEL Position<T> position() const {
    const Position<T> vertex = select(at_end(), to_, from_);
    if (bits(place_ == kInside) == 0) return vertex;
    return select(place_ == kInside, position_of(start_ * base_ + forward_ * ahead_), vertex);
  }

  // From the arc's start to the foot. `length` is degrees_between() the arc's ends.
  GEOARC_KERNEL Dd<T> degrees_along(const Dd<T>& length) const {
    return select(at_start(), widen(T(0.0)), select(at_end(), length, atan2_degrees(ahead_, base_)));
  }

 private:
  static constexpr double kStart = 0, kInside = 1, kEnd = 2;

  // Zero for an arc of no length. The chord fixes the direction to 2^-102 over its own length, which is too
  // loose for a point that is very many lengths away.
  GEOARC_INLINE Vec3<Dd<T>> unit_normal(const Arc<T>& arc) const {
    const T least_sine = manhattan_norm(rounded(point_) - rounded(arc.start)) * 0x1p-18 + 0x1p-68;
    constexpr double kNoLength = 0x1p-82;
    Vec3<Dd<T>> normal = arc.normal;
    Dd<T> sine = arc.sin;
    const MaskOf<T> is_short = (sine.hi < least_sine) & (sine.hi > kNoLength);
    if (bits(is_short) != 0) {
      normal = select(is_short, normal_by_azimuth(from_, to_), normal);
      sine = norm(normal);
    }
    const MaskOf<T> has_length = sine.hi > kNoLength;
    return normal * (widen(select(has_length, T(1.0), T(0.0))) / select(has_length, sine, widen(T(1.0))));
  }

  Position<T> from_, to_;
  Vec3<Dd<T>> point_, start_, forward_;
  Dd<T> base_, ahead_, left_;  // The point's components along the start, the way of travel, and the normal.
  Dd<T> degrees_;
  T place_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
