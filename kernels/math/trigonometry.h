// Sine, cosine and arctangent in double-double degrees: a table of whole degrees and short series.
#pragma once

#include "kernels/math/constants.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
struct SinCos {
  Dd<T> sin, cos;
};

struct alignas(32) WholeDegrees {
  SinCos<double> from_minus_180[361];
};

constexpr WholeDegrees make_whole_degrees() {
  constexpr auto kSines = quadrant_sines();
  WholeDegrees table{};
  for (int degrees = -180; degrees <= 180; ++degrees) {
    const int size = degrees < 0 ? -degrees : degrees;
    const Dd<double> sine = kSines[size > 90 ? 180 - size : size];
    const Dd<double> cosine = kSines[size > 90 ? size - 90 : 90 - size];
    table.from_minus_180[degrees + 180] = {degrees < 0 ? Dd<double>{-sine.hi, -sine.lo} : sine,
                                           size > 90 ? Dd<double>{-cosine.hi, -cosine.lo} : cosine};
  }
  return table;
}

GEOARC_TABLE(kWholeDegrees, make_whole_degrees());

// Requires a whole number in [-180, 180]. Anything else, NaN too, reads some entry of the table.
template <class T>
GEOARC_INLINE SinCos<T> sin_cos_of_whole(const T& degrees) {
  const auto index = convert<std::int32_t>(min(max(degrees + 180.0, T(0.0)), T(360.0)));
  const SinCos<double>* table = GEOARC_READ_TABLE(kWholeDegrees).from_minus_180;
  return {gather_dd<T>([&](int i) { return &table[lane(index, i)].sin; }),
          gather_dd<T>([&](int i) { return &table[lane(index, i)].cos; })};
}

// The same angle in [-180, 180], exactly.
template <class T>
GEOARC_INLINE T wrap_degrees(const T& degrees) {
  return fma(round_even(degrees / 360.0), T(-360.0), degrees);
}

// Absolute error under 2^-103. Multiples of 90 give exact zeros, and near them that error is relative.
template <class T>
GEOARC_KERNEL SinCos<T> sin_cos(const Dd<T>& degrees) {
  const T whole = round_even(degrees.hi);
  const SinCos<T> base = sin_cos_of_whole(fma(round_even(whole * (1.0 / 360)), T(-360.0), whole));
  // |x| <= 2^-6.8, so terms from x^7 on are below 2^-60 and plain doubles hold them well enough.
  const Dd<T> x = two_sum(degrees.hi - whole, degrees.lo) * broadcast<T>(radians_per_degree());
  const Dd<T> square = x * x;
  const T z = rounded(square);
  const T sine_tail = z * fma(z, fma(z, T(-1.0 / 39916800), T(1.0 / 362880)), T(-1.0 / 5040));
  const T cosine_tail = z * fma(z, T(-1.0 / 3628800), T(1.0 / 40320));

  Dd<T> sine = add_smaller(broadcast<T>(inverse_factorial_5()), widen(sine_tail));
  sine = add_smaller(broadcast<T>(-inverse_factorial_3()), square * sine);
  sine = add_smaller(x, (x * square) * sine);

  Dd<T> cosine_less_1 = add_smaller(broadcast<T>(-inverse_factorial_6()), widen(cosine_tail));
  cosine_less_1 = add_smaller(broadcast<T>(inverse_factorial_4()), square * cosine_less_1);
  cosine_less_1 = add_smaller(scaled(square, -0.5), (square * square) * cosine_less_1);

  // A table entry is 0 or at least sin(1 degree), twice what is added to it.
  return {normalized(add_smaller(base.sin, base.sin * cosine_less_1 + base.cos * sine)),
          normalized(add_smaller(base.cos, base.cos * cosine_less_1 - base.sin * sine))};
}

// A whole number within 0.54 of the arctangent.
template <class T>
GEOARC_INLINE T atan2_whole_degrees(const T& y, const T& x) {
  const T across = abs(y);
  const T along = abs(x);
  const T ratio = min(across, along) / max(max(across, along), T(0x1p-1000));
  const T ratio2 = ratio * ratio;
  T whole = round_even(ratio * fma(ratio2, fma(ratio2, T(4.55), T(-16.54)), T(57.03)));
  whole = select(across > along, 90.0 - whole, whole);
  whole = select(x < 0.0, 180.0 - whole, whole);
  return select(y < 0.0, -whole, whole);
}

// In [-180, 180], with relative error under 2^-65; 0 at the origin. The sign of a zero y is ignored.
template <class T>
GEOARC_KERNEL Dd<T> atan2_degrees(const Dd<T>& y, const Dd<T>& x) {
  const T whole = atan2_whole_degrees(y.hi, x.hi);
  const SinCos<T> base = sin_cos_of_whole(whole);
  Dd<T> ahead = x * base.cos + y * base.sin;
  ahead.hi = max(ahead.hi, T(0x1p-1000));
  const Dd<T> tangent = (y * base.cos - x * base.sin) / ahead;
  // |tangent| < 2^-6.7, so the series' second term is under 2^-15 of its first.
  const T z = tangent.hi * tangent.hi;
  const T series = fma(z, fma(z, fma(z, fma(z, T(-1.0 / 11), T(1.0 / 9)), T(-1.0 / 7)), T(0.2)), T(-1.0 / 3));
  const Dd<T> rest = ordered_sum(tangent.hi, fma(tangent.hi * z, series, fma(-z, tangent.lo, tangent.lo)));
  return normalized(add_smaller(widen(whole), rest * broadcast<T>(degrees_per_radian())));
}

// The same to 2^-100 rad, for areas, where large terms cancel. Requires normalized arguments.
template <class T>
GEOARC_KERNEL Dd<T> precise_atan2_degrees(const Dd<T>& y, const Dd<T>& x) {
  const T whole = atan2_whole_degrees(y.hi, x.hi);
  Dd<T> across = y;
  Dd<T> ahead = x;
  if (bits(whole != 0.0) != 0) {  // A turn by 0 changes no bit.
    const SinCos<T> base = sin_cos_of_whole(whole);
    across = y * base.cos - x * base.sin;
    ahead = x * base.cos + y * base.sin;
  }
  ahead.hi = max(ahead.hi, T(0x1p-1000));
  const Dd<T> tangent = across / ahead;
  // |tangent| < 2^-6.7, so terms from its seventh power on are below 2^-49, and plain doubles hold them.
  const Dd<T> square = tangent * tangent;
  const T z = square.hi;
  const T tail =
      z * fma(z, fma(z, fma(z, fma(z, T(-1.0 / 15), T(1.0 / 13)), T(-1.0 / 11)), T(1.0 / 9)), T(-1.0 / 7));
  Dd<T> series = add_smaller(broadcast<T>(widen(1.0) / widen(5.0)), widen(tail));
  series = add_smaller(broadcast<T>(widen(-1.0) / widen(3.0)), square * series);
  const Dd<T> rest = add_smaller(tangent, (tangent * square) * series);
  return normalized(add_smaller(widen(whole), rest * broadcast<T>(degrees_per_radian())));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
