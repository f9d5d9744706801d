// An arc in double-double vectors: which side of it a point lies, and where another crosses it.
#pragma once

#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
struct Arc {
  Vec3<Dd<T>> start, end;
  Vec3<Dd<T>> normal;  // To the left, with the sine of the arc's length as its own length.
  Dd<T> sin;           // That length.
};

// Its direction is right to 2^-100, however near the ends are to each other or to being antipodal.
template <class T>
GEOARC_OUTLINE Vec3<Dd<T>> normal_by_azimuth(const Position<T>& from, const Position<T>& to) {
  return Compass<T>(from).normal_of(Separation<T>(from, to).departure()) * widen(T(2.0));
}

// The plane passes within 2^-100 of the whole arc. Taking the normal from the chord achieves that for short
// arcs, though the error grows beyond their ends. Past 150 degrees, the ends fix the plane too loosely.
template <class T>
GEOARC_KERNEL Arc<T> arc_between(const Position<T>& from, const Position<T>& to) {
  const Vec3<Dd<T>> start = unit_vector(from);
  const Vec3<Dd<T>> end = unit_vector(to);
  Vec3<Dd<T>> normal = cross(start, end - start);
  const MaskOf<T> is_long = dot(rounded(start), rounded(end)) < -0.875;
  if (bits(is_long) != 0) normal = select(is_long, normal_by_azimuth(from, to), normal);
  return {start, end, normal, norm(normal)};
}

template <class T>
GEOARC_INLINE Arc<double> lane(const Arc<T>& arc, int index) {
  return {lane(arc.start, index), lane(arc.end, index), lane(arc.normal, index), lane(arc.sin, index)};
}

// Lane i is the Arc<double> at address_of(i).
template <class T, class F>
GEOARC_INLINE Arc<T> gather_arcs(const F& address_of) {
  const auto vector = [&](Vec3<Dd<double>> Arc<double>::*member) {
    return Vec3<Dd<T>>{gather_dd<T>([&](int i) { return &(address_of(i)->*member).x; }),
                       gather_dd<T>([&](int i) { return &(address_of(i)->*member).y; }),
                       gather_dd<T>([&](int i) { return &(address_of(i)->*member).z; })};
  };
  return {vector(&Arc<double>::start), vector(&Arc<double>::end), vector(&Arc<double>::normal),
          gather_dd<T>([&](int i) { return &address_of(i)->sin; })};
}

// How far a point is to the left of an arc's great circle, in units of that arc's sine.
template <class T>
struct Offset {
  Dd<T> left;
  T no_gap;

  GEOARC_INLINE Offset(const Arc<T>& arc, const Vec3<Dd<T>>& point)
      : left(dot(arc.normal, point)), no_gap(arc.sin.hi * kNoGap) {}

  GEOARC_INLINE MaskOf<T> is_left() const { return left.hi > no_gap; }
  GEOARC_INLINE MaskOf<T> is_right() const { return left.hi < -no_gap; }
  GEOARC_INLINE MaskOf<T> is_on() const { return abs(left.hi) <= no_gap; }
};

// For a point on the arc's great circle and not at an end: whether it is on the arc. From there, and only
// from there, the chord is seen at an obtuse angle.
GEOARC_INLINE bool is_within(const Arc<double>& arc, const Vec3<Dd<double>>& point) {
  return dot(rounded(point - arc.start), rounded(point - arc.end)) < 0;
}

// Where two arcs cross, as a vector of any length. `a_start` is the offset of A's start from B.
// Off by under 2^-99 / sin(crossing angle), mostly far less.
template <class T>
GEOARC_INLINE Vec3<Dd<T>> crossing_of(const Arc<T>& a, const Arc<T>& b, const Offset<T>& a_start) {
  const Vec3<Dd<T>> line = cross(a.normal, b.normal);
  return select(a_start.left.hi < 0.0, Vec3<Dd<T>>{-line.x, -line.y, -line.z}, line);
}

// The angle from A's start to what crossing_of() gave.
template <class T>
GEOARC_INLINE Dd<T> degrees_to_crossing(const Arc<T>& a, const Offset<T>& a_start,
                                        const Vec3<Dd<T>>& crossing) {
  return atan2_degrees(abs(a_start.left) * a.sin, dot(a.start, crossing));
}

// Which ends of two arcs lie on the other's great circle, as bits.
enum EndsOnCircle : std::uint8_t { kStartOfA = 1, kEndOfA = 2, kStartOfB = 4, kEndOfB = 8, kAnyEnd = 15 };

// The four offsets that decide whether two arcs cross.
template <class T>
struct Straddle {
  Offset<T> a_start, a_end, b_start, b_end;

  GEOARC_INLINE Straddle(const Arc<T>& a, const Arc<T>& b)
      : a_start(b, a.start), a_end(b, a.end), b_start(a, b.start), b_end(a, b.end) {}

  // At a point inside both. The signs must agree in this way, or the arcs pass opposite meeting points.
  GEOARC_INLINE MaskOf<T> crosses() const {
    return (a_start.is_right() & a_end.is_left() & b_start.is_left() & b_end.is_right()) |
           (a_start.is_left() & a_end.is_right() & b_start.is_right() & b_end.is_left());
  }
  GEOARC_INLINE MaskOf<T> is_endpoint_case() const {
    return a_start.is_on() | a_end.is_on() | b_start.is_on() | b_end.is_on();
  }
  GEOARC_INLINE std::uint8_t ends_on_circle(int lane_index) const {
    const auto bit = [&](const Offset<T>& offset) { return bits(offset.is_on()) >> lane_index & 1U; };
    return static_cast<std::uint8_t>(bit(a_start) * kStartOfA + bit(a_end) * kEndOfA +
                                     bit(b_start) * kStartOfB + bit(b_end) * kEndOfB);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
