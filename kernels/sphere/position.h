// Input coordinates as exact positions, and results in the caller's units.
#pragma once

#include "geoarc/geometry.h"
#include "kernels/math/fixed_angle.h"
#include "kernels/math/trigonometry.h"
#include "kernels/math/vector3.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A point this close to a great circle, in radians, is on it. Errors stay below 2^-100.
inline constexpr double kNoGap = 0x1p-80;

// Degrees, with the latitude in [-90, 90]. Input degrees are held exactly, and radians to 2^-104 relative.
template <class T>
struct Position {
  Dd<T> lon, lat;
};

template <class T>
GEOARC_INLINE Position<T> position(const T& lon, const T& lat, AngleUnit unit) {
  if (unit == AngleUnit::kDegrees) return {widen(lon), widen(min(max(lat, T(-90.0)), T(90.0)))};
  const Dd<T> factor = broadcast<T>(degrees_per_radian());
  const Dd<T> pole = widen(select(lat < 0.0, T(-90.0), T(90.0)));
  constexpr double kLastBeforePole = 0x1.921fb54442d18p0;
  return {normalized(widen(lon) * factor),
          select(abs(lat) > kLastBeforePole, pole, normalized(widen(lat) * factor))};
}

GEOARC_INLINE Position<double> position(const LonLat& point, AngleUnit unit) {
  return position(point.lon, point.lat, unit);
}

// Lane i is the LonLat at address_of(i).
template <class T, class F>
GEOARC_INLINE Position<T> gather_positions(const F& address_of, AngleUnit unit) {
  T lon;
  T lat;
  gather_pairs([&](int i) { return &address_of(i)->lon; }, lon, lat);
  return position(lon, lat, unit);
}

template <class T>
GEOARC_INLINE Position<double> lane(const Position<T>& p, int index) {
  return {lane(p.lon, index), lane(p.lat, index)};
}

template <class T>
GEOARC_INLINE Position<T> select(const MaskOf<T>& condition, const Position<T>& a, const Position<T>& b) {
  return {select(condition, a.lon, b.lon), select(condition, a.lat, b.lat)};
}

// The same angle within a rounding of [-180, 180], exactly.
template <class T>
GEOARC_INLINE Dd<T> wrap_degrees(const Dd<T>& degrees) {
  return two_sum(wrap_degrees(degrees.hi), degrees.lo);
}

// True for gaps under 2^-83 rad, and false for gaps over 2^-81.
GEOARC_INLINE bool same_point(const Position<double>& a, const Position<double>& b) {
  constexpr double kLimitDeg = 0x1p-76;
  if (!(abs((a.lat.hi - b.lat.hi) + (a.lat.lo - b.lat.lo)) < kLimitDeg)) return false;
  if (a.lon.hi == b.lon.hi && a.lon.lo == b.lon.lo) return true;
  // The colatitude in radians is between 1 and pi/2 times the parallel's radius.
  const double colatitude = abs(rounded(widen(90.0) - abs(a.lat))) * radians_per_degree().hi;
  return abs(wrap_degrees(a.lon - b.lon).hi) * colatitude < kLimitDeg;
}

// Each component is off by less than 2^-102.
template <class T>
GEOARC_KERNEL Vec3<Dd<T>> unit_vector(const Position<T>& p) {
  const SinCos<T> lon = sin_cos(p.lon);
  const SinCos<T> lat = sin_cos(p.lat);
  return {normalized(lat.cos * lon.cos), normalized(lat.cos * lon.sin), lat.sin};
}

// What is no gap from the equator, a pole, or the meridians at multiples of 90 is put on them, so that
// rounding noise never shows as 1e-31 or as -180 for 180.
template <class T>
GEOARC_INLINE Vec3<Dd<T>> without_noise(const Vec3<Dd<T>>& direction) {
  const T noise = manhattan_norm(rounded(direction)) * kNoGap;
  const Dd<T> zero = widen(T(0.0));
  return {select(abs(direction.x.hi) < noise, zero, direction.x),
          select(abs(direction.y.hi) < noise, zero, direction.y),
          select(abs(direction.z.hi) < noise, zero, direction.z)};
}

// Where a vector of any length points.
template <class T>
GEOARC_KERNEL Position<T> position_of(const Vec3<Dd<T>>& direction) {
  const auto [x, y, z] = without_noise(direction);
  return {atan2_degrees(y, x), atan2_degrees(z, sqrt(x * x + y * y))};
}

// Rounds once, and never gives -0.
template <class T>
GEOARC_INLINE T angle_in(AngleUnit unit, const Dd<T>& degrees) {
  return rounded(unit == AngleUnit::kDegrees ? degrees : degrees * broadcast<T>(radians_per_degree())) + 0.0;
}

// With the longitude in [-180, 180]. A vertex that was in range and in this unit comes back unchanged.
GEOARC_INLINE LonLat coordinates_in(AngleUnit unit, const Position<double>& p) {
  const Dd<double> lon = abs(p.lon.hi) < 180 ? p.lon : wrap_degrees(p.lon);
  return {angle_in(unit, lon), angle_in(unit, p.lat)};
}

template <class T>
GEOARC_INLINE T metres(const Dd<T>& degrees, double radius_m) {
  return rounded(degrees * broadcast<T>(radians_per_degree() * widen(radius_m)));
}

GEOARC_INLINE double metres(FixedAngle angle, double radius_m) { return metres(to_degrees(angle), radius_m); }

}  // namespace GEOARC_TARGET
}  // namespace geoarc
