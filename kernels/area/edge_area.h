// The area under a piece of boundary, as a part of the sphere. All areas are sums of these functions, and
// nothing else knows the shape of the surface. Each is right to about 2^-102.
#pragma once

#include "kernels/sphere/position.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
GEOARC_INLINE Dd<T> turns_of(const Dd<T>& degrees) {
  return degrees * broadcast<T>(widen(1.0) / widen(360.0));
}

// Whether a ring's edge stands for the parallel through its ends: see Polygons::parallel_error_rad. Over a
// step s of longitude, an arc strays from latitude p by s^2 sin(2 p) / 16. The equator is an arc anyway.
GEOARC_INLINE bool follows_parallel(const Position<double>& from, const Position<double>& to,
                                    const Vec3<double>& at_from, double error_rad) {
  constexpr double kLongestStepRad = 0.2;
  if (from.lat.hi != to.lat.hi || from.lat.lo != to.lat.lo || abs(at_from.z) < 0x1p-60) return false;
  const double step = abs(wrap_degrees(to.lon.hi - from.lon.hi)) * radians_per_degree().hi;
  const double radius = sqrt(at_from.x * at_from.x + at_from.y * at_from.y);
  return step < kLongestStepRad && step * step * abs(at_from.z) * radius < 8 * error_rad;
}

// An edge's term in the area to the left of a ring, which is their sum up to whole spheres. The ends are unit
// vectors. The edge is an arc or, where `is_parallel`, runs along the parallel of `from`.
//
// In one hemisphere, the term is the triangle between the edge and that hemisphere's pole. An arc over the
// equator also has the difference between the two poles' sums at its end, which is twice the longitude. So no
// point is ever far from its pole, where digits would be lost, and a vertex at a pole needs no care.
template <class T>
GEOARC_KERNEL Dd<T> edge_area(const Vec3<Dd<T>>& from, const Vec3<Dd<T>>& to, const MaskOf<T>& is_parallel) {
  const MaskOf<T> from_south = from.z.hi < 0.0;
  const MaskOf<T> to_south = to.z.hi < 0.0;
  const Dd<T> one = widen(T(1.0));
  const Dd<T> from_height = add_smaller(one, abs(from.z));  // Above the other pole.
  const Dd<T> to_height = add_smaller(one, abs(to.z));
  // The tangent of half the triangle's area is sine / cosine (Van Oosterom and Strackee).
  const Dd<T> level_cosine = from.x * to.x + from.y * to.y;
  Dd<T> sine = from.x * to.y - from.y * to.x;
  Dd<T> cosine = select(is_parallel, level_cosine, from_height * to_height + level_cosine);
  const MaskOf<T> changes_pole = (from_south & !to_south) | (to_south & !from_south);
  if (bits(changes_pole) != 0) {
    sine = select(changes_pole, -(from_height * to.y + to_height * from.y), sine);
    cosine = select(changes_pole, from_height * to.x + to_height * from.x, cosine);
  }
  Dd<T> area = turns_of(precise_atan2_degrees(select(from_south, -sine, sine), cosine));
  if (bits(is_parallel) != 0) area = select(is_parallel, area * scaled(one - abs(from.z), 0.5), area);
  return area;
}

// The same for a grid, which needs areas between meridians. These two give the area between a piece of edge
// and the equator, positive for an eastward piece in the north.
template <class T>
GEOARC_INLINE Dd<T> area_under_parallel(const Dd<T>& sin_lat, const Dd<T>& degrees_east) {
  return scaled(sin_lat * turns_of(degrees_east), 0.5);
}

// `normal` has any length, and is to the north of the great circle. The piece spans under 180 degrees. Its
// area is the change of azimuth along it (Clairaut), which longitudes fix well even on a steep arc.
template <class T>
GEOARC_KERNEL Dd<T> area_under_arc(const Vec3<Dd<T>>& normal, const Dd<T>& from_lon, const Dd<T>& to_lon) {
  const auto azimuth_at = [&](const Dd<T>& degrees) {
    const SinCos<T> lon = sin_cos(degrees);
    const Dd<T> outward = normal.x * lon.cos + normal.y * lon.sin;
    return SinCos<T>{sqrt(normal.z * normal.z + outward * outward), normal.x * lon.sin - normal.y * lon.cos};
  };
  const SinCos<T> from = azimuth_at(from_lon);
  const SinCos<T> to = azimuth_at(to_lon);
  const Dd<T> change =
      precise_atan2_degrees(to.sin * from.cos - to.cos * from.sin, to.cos * from.cos + to.sin * from.sin);
  return scaled(turns_of(change), 0.5);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
