// How many chords a geodesic needs, and where their vertices are. A chord is an arc of the sphere that has
// the same coordinates as the ellipsoid.
//
// There a geodesic has the curvature 2 f sin(lat) cos(lat) sin(azimuth), to the first order in the flattening
// f. Over a length h, a curvature k takes it k h^2 / 8 from its chord, and they enclose the area k h^3 / 12.
#pragma once

#include "kernels/ellipsoid/authalic.h"
#include "kernels/ellipsoid/geodesics_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Of the unit sphere: 0.15 and 0.02 square metres on the Earth. The first is what a chord's vertices make up
// for, and a part of a chord is then off by a tenth of it. The second is lost by an arc that stays whole.
inline constexpr double kChordArea = 3.7e-15;
inline constexpr double kNegligibleArea = 5e-16;

GEOARC_INLINE bool keeps_fractions(ChordUse use) {
  return use == ChordUse::kFractions || use == ChordUse::kMotions;
}

// With room for the higher orders. The search for what is near needs short chords however round the body is,
// and the least curvature keeps them under 7 km.
GEOARC_INLINE double greatest_curvature(const ChordRule& rule) {
  constexpr double kLeastForMotions = 5e-4;
  const double size = abs(rule.flattening);
  return max(size * (1 + 10 * size), rule.use == ChordUse::kMotions ? kLeastForMotions : 0.0);
}

template <class T>
GEOARC_KERNEL T chord_count(const ChordRule& rule, const Geodesic<T>& line) {
  const ShortestWay<T>& way = line.way();
  const T east = abs(line.east());
  const T height = select(way.departure.cos * way.arrival.cos < 0.0, sqrt(max(1.0 - east * east, T(0.0))),
                          max(abs(way.from_lat.sin), abs(line.body().reduced_latitude(line.to().lat).sin)));
  const T curvature = (keeps_fractions(rule.use) ? T(1.0) : 2.0 * east * height) * greatest_curvature(rule);
  const auto rounded_up = [](const T& count) { return max(round_even(count + 0.5), T(1.0)); };
  if (rule.use != ChordUse::kAreas) return rounded_up(way.arc * sqrt(curvature / (8 * rule.stray_rad)));

  const T area = curvature * way.arc * way.arc * way.arc / 12.0;
  const T cube = max(area / kChordArea, T(1.0));
  T root = sqrt(cube);  // It falls towards the cube root.
  for (int step = 0; step < 4; ++step) root = sqrt(sqrt(cube * root));
  // An odd number could have a middle chord between equal latitudes, which would pass for a parallel.
  return select(area < kNegligibleArea, T(1.0), 2.0 * rounded_up(root * 0.5));
}

// A vertex for areas, on the authalic sphere. It lies beyond the geodesic by a twelfth of the second
// difference, which is Euler and Maclaurin's correction of the trapezoid rule. The arc's ends cannot move, so
// the vertices beside them take their halves.
template <class T>
GEOARC_OUTLINE Position<T> vertex_for_areas(const AuthalicSphere& sphere, const Geodesic<T>& line,
                                            const T& number, const T& chords) {
  Vec3<T> points[3];
  for (int i = 0; i < 3; ++i) {
    const Position<T> at = line.position(line.way().arc * ((number + (i - 1.0)) / chords));
    const PlainSinCos<T> lon = plain_sin_cos(at.lon - line.from().lon);
    const PlainSinCos<T> lat = plain_sin_cos(sphere.latitude(at.lat));
    points[i] = {lat.cos * lon.cos, lat.cos * lon.sin, lat.sin};
  }
  const Vec3<T> between = points[0] + points[2];
  const T weight = select(number == 1.0, T(1.5), T(1.0)) + select(number + 1.0 == chords, T(0.5), T(0.0));
  const Vec3<T> point = points[1] + (points[1] - between * (1.0 / norm(between))) * (weight / 6.0);
  return {line.from().lon + in_degrees(plain_atan2(point.y, point.x)),
          in_degrees(plain_atan2(point.z, sqrt(fma(point.x, point.x, point.y * point.y))))};
}

// The longitude of an added vertex, which `line` has given as a step from its start. A ring's side depends on
// whether it has steps of over 180 degrees, so chords have one just if their arc is one. The longitude is
// rounded to 12 nm, which lets whole turns be added exactly: an arc has the same chords however it is
// written.
template <class T>
GEOARC_INLINE Dd<T> longitude_for_chords(const Geodesic<T>& line, const Dd<T>& lon) {
  const T wrapped = (wrap_degrees(lon).hi + 768.0) - 768.0;
  const T turns = select(abs((line.to().lon - line.from().lon).hi) <= 180.0,
                         round_even((lon.hi - wrapped) / 360.0), T(0.0));
  return select(line.is_meridian(), lon, widen(fma(turns, T(360.0), wrapped)));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
