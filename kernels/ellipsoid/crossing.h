// Where two geodesics cross. As in C. F. F. Karney, Geodesic intersections, J. Surv. Eng. 150 (2024), each
// step goes to where the great circles that touch them cross. Here those lie on the auxiliary sphere, so a
// step needs no inverse problem.
#pragma once

#include "kernels/ellipsoid/geodesic.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
struct GeodesicCrossing {
  T a_arc, b_arc;
  T gap;   // Between those two places, in radians. It is only noise if they do cross.
  T turn;  // Positive if A goes from B's right to its left.
};

// Both places stay on their geodesics, and abreast of each other if they can. So geodesics that all but
// coincide give some place that both pass. The arcs are first guesses, which must be nearer to the crossing
// than to its antipode.
template <class T>
GEOARC_OUTLINE GeodesicCrossing<T> crossing_of(const Geodesic<T>& a, const Geodesic<T>& b, const T& a_arc,
                                               const T& b_arc) {
  constexpr int kMostSteps = 12;
  GeodesicCrossing<T> found{a_arc, b_arc, 0.0, 0.0};
  MaskOf<T> goes_on = !MaskOf<T>{};
  for (int step = 0; step < kMostSteps && bits(goes_on) != 0; ++step) {
    const GeodesicPlace<T> on_a = a.place(found.a_arc);
    const GeodesicPlace<T> on_b = b.place(found.b_arc);
    const Vec3<T> left = on_b.left();
    const T offset = dot(on_a.point - on_b.point, left);
    const T turn = dot(on_a.heading, left);
    // At first, of two opposite crossings, that which is nearer to both guesses.
    const Vec3<T> between = on_a.point + on_b.point;
    const T side =
        select(turn * dot(on_a.point, between) < offset * dot(on_a.heading, between), T(-1.0), T(1.0));
    const T ahead = plain_atan2(-offset * side, turn * side) / on_a.speed;
    // At a small angle, noise alone would move the places to and fro for ever.
    const MaskOf<T> is_settled = (abs(offset) < kGeodesicNoise / 4) & (abs(ahead) > Geodesic<T>::kLastStep);
    T next_a = a.clamped(found.a_arc + select(is_settled, T(0.0), ahead));
    const auto moved = [](const GeodesicPlace<T>& from, const T& arc) {
      const PlainSinCos<T> angle = plain_sin_cos(arc * from.speed);
      return from.point * angle.cos + from.heading * angle.sin;
    };
    const T abreast = found.b_arc + on_b.arc_to(moved(on_a, next_a - found.a_arc));
    const T next_b = b.clamped(abreast);
    const Vec3<T> of_b = moved(on_b, next_b - found.b_arc);
    if (bits(next_b != abreast) != 0)
      next_a = select(next_b != abreast, a.clamped(found.a_arc + on_a.arc_to(of_b)), next_a);
    const T longest = max(abs(next_a - found.a_arc), abs(next_b - found.b_arc));
    found = {select(goes_on, next_a, found.a_arc), select(goes_on, next_b, found.b_arc),
             select(goes_on, manhattan_norm(moved(on_a, next_a - found.a_arc) - of_b), found.gap),
             select(goes_on, turn, found.turn)};
    goes_on = goes_on & (longest > Geodesic<T>::kLastStep);
  }
  return found;
}

// A's place, but exactly on B too where that is a meridian or the equator.
template <class T>
GEOARC_KERNEL Position<T> position_of(const GeodesicCrossing<T>& crossing, const Geodesic<T>& a,
                                      const Geodesic<T>& b) {
  Position<T> at = a.position(crossing.a_arc);
  const MaskOf<T> takes_lon = b.is_meridian() & !a.is_meridian();
  if (bits(takes_lon) != 0) at.lon = select(takes_lon, b.position(crossing.b_arc).lon, at.lon);
  return {at.lon, select(b.is_equator(), widen(T(0.0)), at.lat)};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
