// Numbers of about 106 bits as the sum of two doubles, for any lane type. Below, u = 2^-53.
// Only + - * / sqrt and fma are used, so every back end gives the same bits.
#pragma once

#include "kernels/simd/lanes.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// |lo| is at most a few u |hi|.
template <class T>
struct Dd {
  T hi, lo;
};

template <class T>
GEOARC_INLINE Dd<T> widen(const T& value) {
  return {value, T(0.0)};
}
template <class T>
GEOARC_INLINE Dd<T> broadcast(const Dd<double>& value) {
  return {T(value.hi), T(value.lo)};
}
template <class T>
GEOARC_INLINE Dd<double> lane(const Dd<T>& value, int index) {
  return {lane(value.hi, index), lane(value.lo, index)};
}
template <class T, class F>
GEOARC_INLINE Dd<T> gather_dd(const F& address_of) {
  Dd<T> value;
  gather_pairs([&](int i) { return &address_of(i)->hi; }, value.hi, value.lo);
  return value;
}
template <class T>
GEOARC_INLINE T rounded(const Dd<T>& value) {
  return value.hi + value.lo;
}
template <class T>
GEOARC_INLINE Dd<T> select(const MaskOf<T>& condition, const Dd<T>& if_true, const Dd<T>& if_false) {
  return {select(condition, if_true.hi, if_false.hi), select(condition, if_true.lo, if_false.lo)};
}

// Exact (Knuth).
template <class T>
GEOARC_INLINE Dd<T> two_sum(const T& a, const T& b) {
  const T sum = a + b;
  const T from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Exact if |a| >= |b| or a = 0 (Dekker); else off by at most u |b|.
template <class T>
GEOARC_INLINE Dd<T> ordered_sum(const T& a, const T& b) {
  const T sum = a + b;
  return {sum, b - (sum - a)};
}

// Makes hi the value rounded to a double.
template <class T>
GEOARC_INLINE Dd<T> normalized(const Dd<T>& value) {
  return ordered_sum(value.hi, value.lo);
}

template <class T>
GEOARC_INLINE Dd<T> operator-(const Dd<T>& a) {
  return {-a.hi, -a.lo};
}

// Off by a few u^2 (|a| + |b|): relative to the operands, not to their sum.
template <class T>
GEOARC_INLINE Dd<T> operator+(const Dd<T>& a, const Dd<T>& b) {
  const Dd<T> sum = two_sum(a.hi, b.hi);
  return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

template <class T>
GEOARC_INLINE Dd<T> operator-(const Dd<T>& a, const Dd<T>& b) {
  return a + -b;
}

// a + b at half the cost, for |a| >= |b| or a = 0. Not normalized.
template <class T>
GEOARC_INLINE Dd<T> add_smaller(const Dd<T>& a, const Dd<T>& b) {
  const Dd<T> sum = ordered_sum(a.hi, b.hi);
  return {sum.hi, sum.lo + (a.lo + b.lo)};
}

// Relative error of a few u^2. Not normalized, since a sum usually follows.
template <class T>
GEOARC_INLINE Dd<T> operator*(const Dd<T>& a, const Dd<T>& b) {
  const T product = a.hi * b.hi;
  return {product, fma(a.hi, b.lo, fma(a.lo, b.hi, fma(a.hi, b.hi, -product)))};
}

// Exact for a power of two.
template <class T>
GEOARC_INLINE Dd<T> scaled(const Dd<T>& a, double power_of_two) {
  return {a.hi * power_of_two, a.lo * power_of_two};
}

// Requires b != 0.
template <class T>
GEOARC_INLINE Dd<T> operator/(const Dd<T>& a, const Dd<T>& b) {
  const T inverse = 1.0 / b.hi;
  const T quotient = a.hi * inverse;
  return {quotient, fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo) * inverse};
}

// Requires a >= 0.
template <class T>
GEOARC_INLINE Dd<T> sqrt(const Dd<T>& a) {
  const T root = sqrt(a.hi);
  return {root, (fma(-root, root, a.hi) + a.lo) / max(root + root, T(0x1p-1000))};
}

template <class T>
GEOARC_INLINE Dd<T> abs(const Dd<T>& a) {
  return select(a.hi < 0.0, -a, a);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
