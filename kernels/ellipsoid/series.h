// A geodesic's length and longitude as series in its arc on the auxiliary sphere, where each point has its
// reduced latitude and the geodesic follows a great circle. Equations are numbered as in C. F. F. Karney,
// Algorithms for geodesics, J. Geodesy 87 (2013). Lengths are in equatorial radii, and angles in radians.
//
// The series are of the sixth order. What they leave out is under 1 nm on WGS 84, and 30 nm on an Earth with
// the greatest flattening allowed.
#pragma once

#include "kernels/math/plain_trigonometry.h"
#include "kernels/sphere/position.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// first + x (second + x (third + ...)).
template <class T, class... Rest>
GEOARC_INLINE T polynomial([[maybe_unused]] const T& x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return T(first);
  } else {
    return fma(polynomial(x, rest...), x, T(first));
  }
}

// From `from` to `to`, with a length that is the product of theirs.
template <class T>
GEOARC_INLINE PlainSinCos<T> angle_between(const PlainSinCos<T>& from, const PlainSinCos<T>& to) {
  return {fma(to.sin, from.cos, -(to.cos * from.sin)), fma(to.cos, from.cos, to.sin * from.sin)};
}

// Of length 1. One of no length becomes the angle 0.
template <class T>
GEOARC_INLINE PlainSinCos<T> unit_angle(const T& sin, const T& cos) {
  const T square = fma(sin, sin, cos * cos);
  const T scale = 1.0 / sqrt(max(square, T(0x1p-1000)));
  return {sin * scale, select(square > 0x1p-1000, cos * scale, T(1.0))};
}

// What the series need of an ellipsoid.
struct Spheroid {
  double flattening, polar_radius;
  double eccentricity2, second_eccentricity2;
  double lag_mean[5];    // Equation 24, by powers of epsilon.
  double lag_waves[15];  // Equation 25, row by row.

  GEOARC_INLINE explicit Spheroid(double f)
      : flattening(f),
        polar_radius(1 - f),
        eccentricity2(f * (2 - f)),
        second_eccentricity2(eccentricity2 / ((1 - f) * (1 - f))),
        lag_mean{},
        lag_waves{} {
    const double n = f / (2 - f);
    const double mean[] = {polynomial(n, -1.0 / 2, 1.0 / 2), polynomial(n, -1.0 / 4, -1.0 / 8, 3.0 / 8),
                           polynomial(n, -1.0 / 16, -3.0 / 16, -1.0 / 16),
                           polynomial(n, -3.0 / 64, -1.0 / 32), -3.0 / 128};
    const double waves[] = {polynomial(n, 1.0 / 4, -1.0 / 4),
                            polynomial(n, 1.0 / 8, 0.0, -1.0 / 8),
                            polynomial(n, 3.0 / 64, 3.0 / 64, -1.0 / 64),
                            polynomial(n, 5.0 / 128, 1.0 / 64),
                            3.0 / 128,
                            polynomial(n, 1.0 / 16, -3.0 / 32, 1.0 / 32),
                            polynomial(n, 3.0 / 64, -1.0 / 32, -3.0 / 64),
                            polynomial(n, 3.0 / 128, 1.0 / 128),
                            5.0 / 256,
                            polynomial(n, 5.0 / 192, -3.0 / 64, 5.0 / 192),
                            polynomial(n, 3.0 / 128, -5.0 / 192),
                            7.0 / 512,
                            polynomial(n, 7.0 / 512, -7.0 / 256),
                            7.0 / 512,
                            21.0 / 2560};
    for (int i = 0; i < 5; ++i) lag_mean[i] = mean[i];
    for (int i = 0; i < 15; ++i) lag_waves[i] = waves[i];
  }

  // A pole is put a vanishing way down its meridian, so that azimuths there have a meaning. Latitudes whose
  // squares would underflow are 0.
  template <class T>
  GEOARC_INLINE PlainSinCos<T> reduced_latitude(const Dd<T>& degrees) const {
    const PlainSinCos<T> lat = plain_sin_cos(degrees);
    const PlainSinCos<T> reduced = unit_angle(lat.sin * polar_radius, lat.cos);
    return {select(abs(reduced.sin) < 0x1p-70, T(0.0), reduced.sin), max(reduced.cos, T(0x1p-200))};
  }

  // How much of a geodesic lies over a radian of its arc, where the reduced latitude has this sine.
  template <class T>
  GEOARC_INLINE T stretch(const T& sin_lat) const {
    return polar_radius * sqrt(fma(sin_lat * sin_lat, T(second_eccentricity2), T(1.0)));
  }

  // The series' small parameter, from the azimuth at the equator (equations 9 and 16).
  template <class T>
  GEOARC_INLINE T epsilon(const T& squared_cos_azimuth) const {
    const T k2 = squared_cos_azimuth * second_eccentricity2;
    return k2 / fma(T(2.0), sqrt(k2 + 1.0), k2 + 2.0);
  }
};

// A stretch of a geodesic. Its ends are arcs from where it crosses the equator northwards.
template <class T>
struct GeodesicSpan {
  T epsilon;
  T arc;  // From one end to the other.
  PlainSinCos<T> from, to;

  // Equations 15, 17 and 18.
  GEOARC_INLINE T length(const Spheroid& body) const {
    const T square = epsilon * epsilon;
    const T waves[] = {polynomial(square, -1.0 / 2, 3.0 / 16, -1.0 / 32),
                       polynomial(square, -1.0 / 16, 1.0 / 32, -9.0 / 2048),
                       polynomial(square, -1.0 / 48, 3.0 / 256),
                       polynomial(square, -5.0 / 512, 3.0 / 512),
                       T(-7.0 / 1280),
                       T(-7.0 / 2048)};
    // The mean stretch is near 1, so only what it differs by is rounded.
    const T mean = fma(square, polynomial(square, 1.0 / 4, 1.0 / 64, 1.0 / 256), epsilon) / (1.0 - epsilon);
    const T excess = fma(mean, T(body.polar_radius), T(-body.flattening));
    const T change = change_of(waves);
    return arc + fma(excess, arc + change, change);
  }

  // How far its longitude falls behind that on the sphere, over the sine of its azimuth at the equator
  // (equations 8 and 23).
  GEOARC_INLINE T lag(const Spheroid& body) const {
    const double* const a = body.lag_mean;
    const double* const c = body.lag_waves;
    const T waves[] = {polynomial(epsilon, c[0], c[1], c[2], c[3], c[4]),
                       polynomial(epsilon, c[5], c[6], c[7], c[8]), polynomial(epsilon, c[9], c[10], c[11]),
                       polynomial(epsilon, c[12], c[13]), T(c[14])};
    return body.flattening * polynomial(epsilon, 1.0, a[0], a[1], a[2], a[3], a[4]) *
           (arc + change_of(waves));
  }

  // How far its end moves sideways for each radian that its start turns (equation 38). It only steers
  // Newton's method, so the second order is enough. The arguments are Spheroid::stretch() at the ends.
  GEOARC_INLINE T reduced_length(const Spheroid& body, const T& from_stretch, const T& to_stretch) const {
    const T waves[] = {T(-1.0), T(-0.25)};
    const T integral = fma(epsilon * (epsilon + 2.0), arc, change_of(waves)) * body.polar_radius;
    return to_stretch * from.cos * to.sin - from.sin * from_stretch * to.cos - from.cos * to.cos * integral;
  }

 private:
  // Of the sum of waves[k - 1] epsilon^k sin(2 k arc), by Clenshaw's recurrence.
  template <int kTerms>
  GEOARC_INLINE T change_of(const T (&waves)[kTerms]) const {
    const T square = epsilon * epsilon;
    const auto sum_at = [&](const PlainSinCos<T>& end) {
      const T factor = (epsilon + epsilon) * (end.cos - end.sin) * (end.cos + end.sin);
      T later = 0.0;
      T sum = waves[kTerms - 1];
      GEOARC_UNROLL for (int k = kTerms - 2; k >= 0; --k) {
        const T next = fma(factor, sum, fma(-square, later, waves[k]));
        later = sum;
        sum = next;
      }
      return sum * end.sin * end.cos;
    };
    return (epsilon + epsilon) * (sum_at(to) - sum_at(from));
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
