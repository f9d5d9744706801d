// An arc as a motion at a steady speed, in plain doubles that every back end rounds alike. Its places are
// within about 2^-50 rad (6 nm) of the true ones.
#pragma once

#include "kernels/math/plain_trigonometry.h"
#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Two distances in radians that differ by less (45 nm) may be equal, for all that steady arcs can tell.
inline constexpr double kSteadyNoise = 0x1p-47;

// The two ends of a group of arcs.
template <class T>
struct ArcEnds {
  Position<T> start, end;
};

template <class T>
GEOARC_KERNEL Vec3<T> plain_vector(const Position<T>& p) {
  const PlainSinCos<T> lon = plain_sin_cos(p.lon);
  const PlainSinCos<T> lat = plain_sin_cos(p.lat);
  return {lat.cos * lon.cos, lat.cos * lon.sin, lat.sin};
}

// Rises with the distance between two unit vectors, from -2 to 2, by 1 to 1.42 for each radian. A chord alone
// would hardly change near the antipode.
template <class T>
GEOARC_INLINE T distance_rank(const Vec3<T>& p, const Vec3<T>& q) {
  return norm(p - q) - norm(p + q);
}

template <class T>
struct SteadyArc {
  Vec3<T> start, forward, normal;  // Of unit length, and at right angles.
  T angle;                         // 0 for an arc under 3 nm, which heads some way.

  GEOARC_KERNEL explicit SteadyArc(const ArcEnds<T>& ends) : start(plain_vector(ends.start)) {
    const Vec3<T> end = plain_vector(ends.end);
    const T cosine = dot(start, end);
    normal = cross(start, end - start);
    // Past 120 degrees, rounded ends fix the plane too loosely.
    const MaskOf<T> is_long = cosine < -0.5;
    if (bits(is_long) != 0)
      normal = select(is_long, rounded(normal_by_azimuth(ends.start, ends.end)), normal);
    const T sine = norm(normal);
    const MaskOf<T> has_length = sine > 0x1p-51;
    angle = select(has_length, plain_atan2(sine, cosine), T(0.0));
    const Vec3<T> any =
        select(abs(start.z) < 0.7, Vec3<T>{-start.y, start.x, 0.0}, Vec3<T>{0.0, -start.z, start.y});
    normal = select(has_length, normal, any);
    normal = normal * (1.0 / norm(normal));
    forward = cross(normal, start);
  }

  struct Place {
    Vec3<T> point, heading;
  };

  GEOARC_INLINE Place at(const T& fraction) const {
    const PlainSinCos<T> turn = plain_sin_cos(angle * fraction);
    return {start * turn.cos + forward * turn.sin, forward * turn.cos - start * turn.sin};
  }

  // The angle from the start to where the great circle is nearest to a point, from -pi to pi.
  GEOARC_INLINE T angle_to(const Vec3<T>& point) const {
    return plain_atan2(dot(point, forward), dot(point, start));
  }
};

// The place at a fraction of each arc. Its coordinates are found as steps from those of the start, so a short
// step is as exact as they are, and a meridian keeps its longitude.
template <class T>
GEOARC_KERNEL Position<T> position_along(const ArcEnds<T>& ends, const T& fraction) {
  const Position<T>& from = ends.start;
  const SteadyArc<T> arc({{widen(T(0.0)), from.lat}, {ends.end.lon - from.lon, ends.end.lat}});
  const Vec3<T> point = arc.at(fraction).point;
  const T radius = sqrt(point.x * point.x + point.y * point.y);
  const T north =
      plain_atan2(point.z * arc.start.x - radius * arc.start.z, radius * arc.start.x + point.z * arc.start.z);
  const Dd<T> lat = from.lat + widen(north * (180 / kPi));
  const Position<T> inside{from.lon + widen(plain_atan2(point.y, point.x) * (180 / kPi)),
                           select(abs(lat.hi) < 90.0, lat, widen(min(max(lat.hi, T(-90.0)), T(90.0))))};
  return select(fraction == 1.0, ends.end, select((fraction == 0.0) | (arc.angle == 0.0), from, inside));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
