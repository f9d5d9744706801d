// The place of a geodesic that is nearest to a given point.
#pragma once

#include "kernels/ellipsoid/geodesic.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A place of a geodesic, and the way from there to a point.
template <class T>
struct GeodesicFoot {
  T arc;
  Position<T> at;
  T distance;
  // As on a sphere: the sine of the distance times the cosine of the angle from the geodesic's heading, and
  // times its sine. The distance falls along the geodesic where the first is positive.
  T ahead, left;

  // In these lanes, becomes the other.
  GEOARC_INLINE void take(const MaskOf<T>& lanes, const GeodesicFoot& other) {
    *this = {select(lanes, other.arc, arc), select(lanes, other.at, at),
             select(lanes, other.distance, distance), select(lanes, other.ahead, ahead),
             select(lanes, other.left, left)};
  }
};

template <class T>
GEOARC_OUTLINE GeodesicFoot<T> seen_from(const Geodesic<T>& line, const T& arc, const Position<T>& point) {
  const Position<T> at = line.position(arc);
  const ShortestWay<T> way = shortest_way(line.body(), at, point);
  const PlainSinCos<T> heading = line.azimuth(arc);
  const PlainSinCos<T> turn = angle_between(way.departure, unit_angle(heading.sin, heading.cos));
  const T sine = plain_sin_cos(way.arc).sin;
  return {arc, at, way.length, sine * turn.cos, sine * turn.sin};
}

// Between two places at which the distance falls and rises, by the secant method inside that bracket.
template <class T>
GEOARC_INLINE GeodesicFoot<T> foot_between(const Geodesic<T>& line, const Position<T>& point, MaskOf<T> lanes,
                                           GeodesicFoot<T> earlier, GeodesicFoot<T> latest) {
  constexpr int kMostSteps = 40;
  T low = earlier.arc;
  T high = latest.arc;
  for (int step = 0; step < kMostSteps && bits(lanes) != 0; ++step) {
    const T secant = latest.arc - latest.ahead * (latest.arc - earlier.arc) / (latest.ahead - earlier.ahead);
    const T arc = select((secant > low) & (secant < high), secant, (low + high) * 0.5);
    earlier.take(lanes, latest);
    latest.take(lanes, seen_from(line, arc, point));
    low = select(latest.ahead > 0.0, arc, low);
    high = select(latest.ahead > 0.0, high, arc);
    lanes = lanes & (abs(latest.ahead) > kGeodesicNoise / 2) & (high - low > kGeodesicNoise);
  }
  return latest;
}

// Of equally near places, the first. One at an end has that end's own position.
//
// From near its pole, a geodesic is about as far all along, and the flattening can give it several nearest
// places. So a long one is searched in stretches.
template <class T>
GEOARC_OUTLINE GeodesicFoot<T> foot_on(const Geodesic<T>& line, const Position<T>& point) {
  constexpr double kLongestStretch = 0.25;
  const T& arc = line.way().arc;
  GeodesicFoot<T> from = seen_from(line, T(0.0), point);
  GeodesicFoot<T> nearest = from;
  for (int stretch = 1; bits(from.arc < arc) != 0; ++stretch) {
    const GeodesicFoot<T> to = seen_from(line, min(arc, T(stretch * kLongestStretch)), point);
    const MaskOf<T> turns = (from.ahead > kGeodesicNoise / 2) & (to.ahead < -kGeodesicNoise / 2);
    GeodesicFoot<T> least = to;
    if (bits(turns) != 0) least.take(turns, foot_between(line, point, turns, from, to));
    // Close to a foot, rounding cannot tell which place is nearer, but the slope can.
    nearest.take(
        (from.arc < arc) & (least.distance < nearest.distance + select(turns & (nearest.arc == from.arc),
                                                                       T(kGeodesicNoise), T(0.0))),
        least);
    from = to;
  }
  return nearest;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
