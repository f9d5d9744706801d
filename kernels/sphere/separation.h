// Distance and azimuth between two positions. Both start from exact differences of the coordinates, so
// they keep their relative accuracy from one-ulp arcs to nearly antipodal ones.
#pragma once

#include "kernels/sphere/position.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A direction in the tangent plane, of any length.
template <class T>
struct Heading {
  Dd<T> east, north;
};

// Clockwise from north, in [0, 360) or [0, 2 pi). 0 for a heading of no length.
template <class T>
GEOARC_INLINE T azimuth_in(AngleUnit unit, const Heading<T>& heading) {
  const Dd<T> signed_degrees = atan2_degrees(heading.east, heading.north);
  const T azimuth =
      angle_in(unit, select(signed_degrees.hi < 0.0, widen(T(360.0)) + signed_degrees, signed_degrees));
  constexpr double kNoise = 0x1p-80;  // What rounding may leave of due north.
  return select((azimuth > kNoise) & (azimuth < angle_in(unit, widen(360.0))), azimuth, T(0.0));
}

template <class T>
class Separation {
 public:
  GEOARC_KERNEL Separation(const Position<T>& from, const Position<T>& to)
      : half_lon_(sin_cos(scaled(to.lon - from.lon, 0.5))),
        half_lat_(sin_cos(scaled(to.lat - from.lat, 0.5))),
        mid_lat_(sin_cos(scaled(to.lat + from.lat, 0.5))) {}

  // The angle at the centre, with relative error under 2^-65. Neither sum can cancel.
  GEOARC_KERNEL Dd<T> degrees() const {
    const Dd<T> haversine = square(half_lat_.sin * half_lon_.cos) + square(mid_lat_.cos * half_lon_.sin);
    const Dd<T> complement = square(half_lat_.cos * half_lon_.cos) + square(mid_lat_.sin * half_lon_.sin);
    return scaled(atan2_degrees(sqrt(haversine), sqrt(complement)), 2);
  }

  // The way of travel on leaving `from` and on reaching `to`, by Delambre's analogies. The length is half
  // the sine of the distance. At a pole, north is as it is just short of the pole on the given meridian.
  GEOARC_KERNEL Heading<T> departure() const { return heading(-1); }
  GEOARC_KERNEL Heading<T> arrival() const { return heading(1); }

 private:
  static GEOARC_INLINE Dd<T> square(const Dd<T>& value) { return value * value; }

  GEOARC_INLINE Heading<T> heading(double turn) const {
    // The mean of the two azimuths and half their difference, each as a vector.
    const Heading<T> mean{mid_lat_.cos * half_lon_.sin, half_lat_.sin * half_lon_.cos};
    const Heading<T> half{scaled(mid_lat_.sin * half_lon_.sin, turn), half_lat_.cos * half_lon_.cos};
    return {mean.east * half.north + mean.north * half.east, mean.north * half.north - mean.east * half.east};
  }

  SinCos<T> half_lon_, half_lat_, mid_lat_;
};

template <class T>
GEOARC_KERNEL Dd<T> degrees_between(const Position<T>& from, const Position<T>& to) {
  return Separation<T>(from, to).degrees();
}

// The unit vectors to the east and to the north of a position.
template <class T>
struct Compass {
  Vec3<Dd<T>> east, north;

  GEOARC_KERNEL explicit Compass(const Position<T>& p) {
    const SinCos<T> lon = sin_cos(p.lon);
    const SinCos<T> lat = sin_cos(p.lat);
    east = {-lon.sin, lon.cos, widen(T(0.0))};
    north = {-lat.sin * lon.cos, -lat.sin * lon.sin, lat.cos};
  }

  // The normal, to the left, of the great circle that leaves here on this heading; and the reverse.
  GEOARC_INLINE Vec3<Dd<T>> normal_of(const Heading<T>& heading) const {
    return north * heading.east - east * heading.north;
  }
  GEOARC_INLINE Heading<T> heading_of(const Vec3<Dd<T>>& normal) const {
    return {dot(normal, north), -dot(normal, east)};
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
