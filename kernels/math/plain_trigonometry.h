// Sine, cosine and arctangent in plain doubles, for results that need nanometres and not the last bit. Only
// + - * / and fma are used, so every back end gives the same bits.
#pragma once

#include <numbers>

#include "kernels/math/constants.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr double kPi = std::numbers::pi;

template <class T>
struct PlainSinCos {
  T sin, cos;
};

constexpr double inverse_factorial(int n) { return n <= 1 ? 1 : inverse_factorial(n - 1) / n; }

// 1 / kFirst! - square / (kFirst + 2)! + ..., up to the term with kLast!.
template <int kFirst, int kLast, class T>
GEOARC_INLINE T alternating_series(const T& square) {
  constexpr double kCoefficient = inverse_factorial(kFirst);
  if constexpr (kFirst == kLast) {
    return kCoefficient;
  } else {
    return fma(-square, alternating_series<kFirst + 2, kLast>(square), T(kCoefficient));
  }
}

// Of `rest` radians, at most an eighth of a turn, plus a whole number of quarter turns.
template <class T>
GEOARC_INLINE PlainSinCos<T> sin_cos_beyond(const T& quarters, const T& rest) {
  const T square = rest * rest;
  const T sine = fma(-rest * square, alternating_series<3, 15>(square), rest);
  const T cosine = alternating_series<0, 16>(square);
  if (bits(quarters != 0.0) == 0) return {sine, cosine};
  const T turn = fma(round_even(quarters * 0.25), T(-4.0), quarters);  // From -2 to 2.
  const T along = 1.0 - abs(turn);                                     // Its cosine,
  const T across = turn * (2.0 - abs(turn));                           // and its sine.
  return {fma(sine, along, cosine * across), fma(cosine, along, -(sine * across))};
}

// Each is off by under 2^-52. Requires at most a few turns.
template <class T>
GEOARC_INLINE PlainSinCos<T> plain_sin_cos(const T& radians) {
  constexpr double kRestOfHalfPi = 0x1.1a62633145c07p-54;
  const T quarters = round_even(radians * (2 / kPi));
  return sin_cos_beyond(quarters, fma(quarters, T(-kRestOfHalfPi), fma(quarters, T(-kPi / 2), radians)));
}

// The same from degrees. Multiples of 90 give exact zeros.
template <class T>
GEOARC_INLINE PlainSinCos<T> plain_sin_cos(const Dd<T>& degrees) {
  const T quarters = round_even(degrees.hi * (1.0 / 90));
  return sin_cos_beyond(quarters, (fma(quarters, T(-90.0), degrees.hi) + degrees.lo) * (kPi / 180));
}

// In radians from -pi to pi, off by under 2^-51 of itself; 0 at the origin.
template <class T>
GEOARC_KERNEL T plain_atan2(const T& y, const T& x) {
  const T small = min(abs(y), abs(x));
  const T large = max(max(abs(y), abs(x)), T(0x1p-1000));
  // Turning by an eighth leaves a tangent under 0.415, for which 21 terms of Gregory's series are enough.
  const MaskOf<T> is_turned = small > large * (std::numbers::sqrt2 - 1);
  const T tangent = select(is_turned, small - large, small) / select(is_turned, small + large, large);
  const T square = tangent * tangent;
  const T fourth = square * square;
  T even = 0.0;  // Two chains halve the wait for each fma.
  T odd = 0.0;
  GEOARC_UNROLL for (int n = 39; n >= 3; n -= 8) {
    even = fma(fma(even, fourth, T(1.0 / n)), fourth, T(1.0 / (n - 4)));
    odd = fma(fma(odd, fourth, T(1.0 / (n + 2))), fourth, T(1.0 / (n - 2)));
  }
  T angle = fma(tangent * square, fma(odd, square, -even), tangent) + select(is_turned, T(kPi / 4), T(0.0));
  angle = select(abs(y) > abs(x), kPi / 2 - angle, angle);
  angle = select(x < 0.0, kPi - angle, angle);
  return select(y < 0.0, -angle, angle);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
