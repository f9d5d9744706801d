// The operations of octet.h on plain numbers, so that one template serves a GPU thread and a SIMD register.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/target.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
concept Number = std::is_arithmetic_v<T>;

// Rounded once, on every back end. Results may depend on it.
GEOARC_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }

// For filters: fused only where that is fast, so error bounds must allow for two roundings.
template <Number T>
GEOARC_INLINE T mul_add(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

GEOARC_INLINE double sqrt(double x) { return ::sqrt(x); }

template <Number T>
GEOARC_INLINE T abs(T x) {
  return std::abs(x);
}
template <Number T>
GEOARC_INLINE T min(T a, T b) {
  return a < b ? a : b;
}
template <Number T>
GEOARC_INLINE T max(T a, T b) {
  return a > b ? a : b;
}
template <Number T>
GEOARC_INLINE T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}
template <Number T>
GEOARC_INLINE T lane(T value, int /*index*/) {
  return value;
}

GEOARC_INLINE unsigned bits(bool condition) { return condition ? 1U : 0U; }

template <class To, class From>
GEOARC_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

GEOARC_INLINE int count_bits(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

// Requires word != 0.
GEOARC_INLINE int lowest_bit(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

// Callers must be inlined too: GCC drops a call that does nothing else.
GEOARC_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
#endif
}

// To the nearest whole number, ties to even. Requires |x| < 2^51.
template <class T>
GEOARC_INLINE T round_even(const T& x) {
  return (x + 0x1.8p52) - 0x1.8p52;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
