// The geodesic between two points, and places along it. A place goes by its arc from the start on the
// auxiliary sphere. Places are within about 20 nm of the true ones on the Earth, but near the middle of a
// nearly antipodal geodesic, which its ends fix more loosely.
#pragma once

#include "kernels/ellipsoid/inverse.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// In radians. Two places that are closer (23 nm on the Earth) may be one, for all that geodesics can tell.
inline constexpr double kGeodesicNoise = 0x1p-48;

// A point on the auxiliary sphere.
template <class T>
GEOARC_KERNEL Vec3<T> reduced_vector(const Spheroid& body, const Position<T>& point) {
  const PlainSinCos<T> lat = body.reduced_latitude(point.lat);
  const PlainSinCos<T> lon = plain_sin_cos(point.lon);
  return {lat.cos * lon.cos, lat.cos * lon.sin, lat.sin};
}

// Clockwise from north, in [0, 360) or [0, 2 pi).
template <class T>
GEOARC_KERNEL T azimuth_in(AngleUnit unit, const PlainSinCos<T>& azimuth) {
  const T half_turns = plain_atan2(azimuth.sin, azimuth.cos) / kPi;
  const T positive = select(half_turns < 0.0, half_turns + 2.0, half_turns + 0.0);
  return select(positive < 2.0, positive, T(0.0)) * (unit == AngleUnit::kDegrees ? 180 : kPi);
}

// The lanes in which two points come in the other order when they are taken eastwards, or else northwards.
// What is computed in that order has the same bits whichever way an arc runs.
template <class T>
GEOARC_INLINE MaskOf<T> runs_backwards(const Position<T>& from, const Position<T>& to) {
  const T east = step_east(from, to).hi;
  const MaskOf<T> on_meridian = (east == 0.0) | (abs(east) == 180.0);
  const MaskOf<T> goes_back =
      (to.lat.hi < from.lat.hi) |
      ((to.lat.hi == from.lat.hi) & (wrap_degrees(to.lon.hi) < wrap_degrees(from.lon.hi)));
  return (on_meridian & goes_back) | ((east < 0.0) & !on_meridian);
}

// A place of a geodesic, on the auxiliary sphere.
template <class T>
struct GeodesicPlace {
  Vec3<T> point, heading;  // Of length 1.
  T speed;                 // Of the point, for each radian of arc. It differs from 1 by the lag in longitude.

  GEOARC_INLINE Vec3<T> left() const { return cross(point, heading); }
  // The arc from here to where the geodesic passes a point, but for the flattening times its square.
  GEOARC_INLINE T arc_to(const Vec3<T>& other) const {
    return plain_atan2(dot(other - point, heading), dot(other, point)) / speed;
  }
};

template <class T>
class Geodesic {
 public:
  GEOARC_INLINE Geodesic(const Spheroid& body, const Position<T>& from, const Position<T>& to)
      : Geodesic(body, from, to, shortest_way(body, from, to)) {}

  GEOARC_INLINE Geodesic(const Spheroid& body, const Position<T>& from, const Position<T>& to,
                         const ShortestWay<T>& way)
      : body_(body),
        from_(from),
        to_(to),
        way_(way),
        east_(way_.departure.sin * way_.from_lat.cos),
        start_(unit_angle(way_.from_lat.sin, way_.departure.cos * way_.from_lat.cos)),
        epsilon_(body.epsilon(fma(-east_, east_, T(1.0)))) {}

  GEOARC_INLINE const Spheroid& body() const { return body_; }
  GEOARC_INLINE const Position<T>& from() const { return from_; }
  GEOARC_INLINE const Position<T>& to() const { return to_; }
  GEOARC_INLINE const ShortestWay<T>& way() const { return way_; }
  GEOARC_INLINE const T& east() const { return east_; }
  GEOARC_INLINE T clamped(const T& arc) const { return min(max(arc, T(0.0)), way_.arc); }

  // These two are great circles as well. An arc to, from or over a pole runs along meridians.
  GEOARC_INLINE MaskOf<T> is_meridian() const { return abs(east_) < 0x1p-190; }
  GEOARC_INLINE MaskOf<T> is_equator() const {
    return (way_.from_lat.sin == 0.0) & (way_.departure.cos == 0.0);
  }

  GEOARC_OUTLINE T length_to(const T& arc) const { return span_to(arc, plain_sin_cos(arc)).length(body_); }

  // At this fraction of its length. Each of Newton's steps squares the error, and multiplies it by the
  // flattening.
  GEOARC_OUTLINE T arc_at(const T& fraction) const {
    T arc = fraction * way_.arc;
    MaskOf<T> goes_on = (fraction > 0.0) & (fraction < 1.0);
    for (int step = 0; step < kMostSteps && bits(goes_on) != 0; ++step) {
      const PlainSinCos<T> turn = plain_sin_cos(arc);
      const T ahead = fma(fraction, way_.length, -span_to(arc, turn).length(body_)) /
                      body_.stretch(on_sphere(turn).point.z);
      arc = select(goes_on, arc + ahead, arc);
      goes_on = goes_on & (abs(ahead) > kLastStep);
    }
    return clamped(arc);
  }

  GEOARC_OUTLINE GeodesicPlace<T> place(const T& arc) const {
    const PlainSinCos<T> turn = plain_sin_cos(arc);
    const OnSphere here = on_sphere(turn);
    const T lag_rate = east_ * body_.eccentricity2 / (1.0 + body_.stretch(here.point.z));
    const Vec3<T> velocity = here.heading + Vec3<T>{here.point.y * lag_rate, -here.point.x * lag_rate, 0.0};
    const T speed = norm(velocity);
    const PlainSinCos<T> lon =
        plain_sin_cos(from_.lon + widen(east_ * span_to(arc, turn).lag(body_) * (-180 / kPi)));
    const auto turned = [&](const Vec3<T>& v) {
      return Vec3<T>{fma(v.x, lon.cos, -(v.y * lon.sin)), fma(v.x, lon.sin, v.y * lon.cos), v.z};
    };
    return {turned(here.point), turned(velocity * (1.0 / speed)), speed};
  }

  // Coordinates are found as steps from those of the start, so a short step is as exact as they are. The ends
  // keep their own, a meridian its longitudes and the equator its latitude.
  GEOARC_OUTLINE Position<T> position(const T& arc) const {
    const PlainSinCos<T> turn = plain_sin_cos(arc);
    const Vec3<T> point = on_sphere(turn).point;
    const T east = fma(-east_, span_to(arc, turn).lag(body_), plain_atan2(point.y, point.x));
    const T radius = sqrt(fma(point.x, point.x, point.y * point.y));
    const PlainSinCos<T> north = angle_between<T>({way_.from_lat.sin, way_.from_lat.cos * body_.polar_radius},
                                                  {point.z, radius * body_.polar_radius});
    const Dd<T> lat = from_.lat + widen(plain_atan2(north.sin, north.cos) * (180 / kPi));
    const MaskOf<T> has_left_meridian = (point.x < 0.0) | (abs(from_.lat.hi) == 90.0);
    const Position<T> inside{select(is_meridian(), select(has_left_meridian, to_.lon, from_.lon),
                                    from_.lon + widen(east * (180 / kPi))),
                             select(abs(lat.hi) < 90.0, lat, widen(min(max(lat.hi, T(-90.0)), T(90.0))))};
    return select(arc == 0.0, from_, select(arc == way_.arc, to_, inside));
  }

  // Of any length.
  GEOARC_KERNEL PlainSinCos<T> azimuth(const T& arc) const {
    const MaskOf<T> at_end = arc == way_.arc;
    return {select(at_end, way_.arrival.sin, east_),
            select(at_end, way_.arrival.cos, on_sphere(plain_sin_cos(arc)).heading.z)};
  }

  struct Passing {
    T arc;
    T left;  // How far the point is to the left there, on the auxiliary sphere.
  };

  // Where it passes a point that lies on it or its extension, or else a place abreast of the point.
  GEOARC_OUTLINE Passing passing(const Position<T>& point) const {
    const Vec3<T> target = reduced_vector(body_, point);
    Passing found{way_.arc * 0.5, 0.0};
    MaskOf<T> goes_on = !MaskOf<T>{};
    for (int steps = 0; steps < kMostSteps && bits(goes_on) != 0; ++steps) {
      const GeodesicPlace<T> here = place(found.arc);
      const T step = here.arc_to(target);
      found = {select(goes_on, found.arc + step, found.arc),
               select(goes_on, dot(target - here.point, here.left()), found.left)};
      goes_on = goes_on & (abs(step) > kLastStep);
    }
    return found;
  }

  // Where it crosses a meridian, which it must do once in these lanes.
  GEOARC_OUTLINE T arc_at_meridian(MaskOf<T> goes_on, const Dd<T>& lon_deg) const {
    const PlainSinCos<T> lon = plain_sin_cos(lon_deg);
    T arc = way_.arc * 0.5;
    for (int step = 0; step < kMostSteps && bits(goes_on) != 0; ++step) {
      const GeodesicPlace<T> here = place(arc);
      const T offset = fma(here.point.y, lon.cos, -(here.point.x * lon.sin));
      const T rate = fma(here.heading.y, lon.cos, -(here.heading.x * lon.sin));
      const T ahead = plain_atan2(select(rate < 0.0, offset, -offset), abs(rate)) / here.speed;
      arc = select(goes_on, clamped(arc + ahead), arc);
      goes_on = goes_on & (abs(ahead) > kLastStep);
    }
    return arc;
  }

  // Where it crosses a parallel, northwards if `northwards` is 1 and southwards if that is -1. If it only
  // comes near, this is its apex.
  GEOARC_KERNEL T arc_at_parallel(const Dd<T>& lat_deg, const T& northwards) const {
    const PlainSinCos<T>& from = way_.from_lat;
    const PlainSinCos<T> to = body_.reduced_latitude(lat_deg);
    const T from_north = way_.departure.cos * from.cos;
    const T widening = select(from.cos < abs(from.sin), (to.cos - from.cos) * (to.cos + from.cos),
                              (from.sin - to.sin) * (from.sin + to.sin));
    const T to_north = northwards * sqrt(max(fma(from_north, from_north, widening), T(0.0)));
    const PlainSinCos<T> arc = angle_between<T>({from.sin, from_north}, {to.sin, to_north});
    return clamped(plain_atan2(abs(arc.sin), arc.cos));
  }

  // What a step of arc leaves to be done is the flattening times its square: after this one, under 1 nm.
  static constexpr double kLastStep = 0x1p-24;

 private:
  static constexpr int kMostSteps = 8;

  // The great circle that leaves longitude 0 as the geodesic does.
  struct OnSphere {
    Vec3<T> point, heading;
  };

  GEOARC_INLINE OnSphere on_sphere(const PlainSinCos<T>& turn) const {
    const PlainSinCos<T>& lat = way_.from_lat;
    const Vec3<T> forward{-(lat.sin * way_.departure.cos), way_.departure.sin, lat.cos * way_.departure.cos};
    return {{fma(forward.x, turn.sin, lat.cos * turn.cos), forward.y * turn.sin,
             fma(forward.z, turn.sin, lat.sin * turn.cos)},
            {fma(forward.x, turn.cos, -(lat.cos * turn.sin)), forward.y * turn.cos,
             fma(forward.z, turn.cos, -(lat.sin * turn.sin))}};
  }

  GEOARC_INLINE GeodesicSpan<T> span_to(const T& arc, const PlainSinCos<T>& turn) const {
    return {epsilon_, arc, start_, angle_between<T>({-turn.sin, turn.cos}, start_)};
  }

  const Spheroid& body_;
  Position<T> from_, to_;
  ShortestWay<T> way_;
  T east_;                // The sine of its azimuth at the equator.
  PlainSinCos<T> start_;  // As an end of a GeodesicSpan.
  T epsilon_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
