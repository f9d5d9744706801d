// One SIMD register, as the compiler's own vector type, and the few operations that it has no operator for.
// Where there are no such registers (CUDA, x86-64 without FMA), a "register" is one number.
#pragma once

#include <cstdint>

#include "kernels/simd/scalar.h"

#if defined(__CUDACC__)
#define GEOARC_REGISTER_BYTES 0
#elif defined(__AVX512DQ__)
#define GEOARC_REGISTER_BYTES 64
#include <immintrin.h>
#elif defined(__AVX2__) && defined(__FMA__)
#define GEOARC_REGISTER_BYTES 32
#include <immintrin.h>
#elif defined(__aarch64__)
#define GEOARC_REGISTER_BYTES 16
#include <arm_neon.h>
#else
#define GEOARC_REGISTER_BYTES 0
#endif

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr bool kHasSimd = GEOARC_REGISTER_BYTES > 0;

// Comparisons and what uses them. A back end with mask registers overloads these below.
template <class R>
GEOARC_INLINE auto is_less(R a, R b) {
  return a < b;
}
template <class R>
GEOARC_INLINE auto is_at_most(R a, R b) {
  return a <= b;
}
template <class R>
GEOARC_INLINE auto is_equal(R a, R b) {
  return a == b;
}
template <class M>
GEOARC_INLINE M negated(M mask) {
  return !mask;
}
template <class M, class R>
GEOARC_INLINE R blend(M mask, R if_set, R if_clear) {
  return mask ? if_set : if_clear;
}
template <class R>
GEOARC_INLINE R lesser(R a, R b) {
  return a < b ? a : b;
}
template <class R>
GEOARC_INLINE R greater(R a, R b) {
  return a > b ? a : b;
}

#if GEOARC_REGISTER_BYTES == 0

template <class T>
struct RegisterOf {
  static constexpr int kWidth = 1;
  using Type = T;
};

#else

template <class T>
struct RegisterOf {
  static constexpr int kWidth = GEOARC_REGISTER_BYTES / sizeof(T) < 8 ? GEOARC_REGISTER_BYTES / sizeof(T) : 8;
  using Type [[gnu::vector_size(kWidth * sizeof(T))]] = T;
};

using Doubles = RegisterOf<double>::Type;
using Floats = RegisterOf<float>::Type;
using Mask64 = decltype(Doubles{} < Doubles{});
using Mask32 = decltype(Floats{} < Floats{});

GEOARC_INLINE Doubles abs(Doubles x) { return Doubles(Mask64(x) & INT64_MAX); }
GEOARC_INLINE Floats abs(Floats x) { return Floats(Mask32(x) & INT32_MAX); }

// load_pairs reads two adjacent doubles for each lane: far cheaper than two gathers.
#if GEOARC_REGISTER_BYTES == 16

GEOARC_INLINE Doubles fma(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
GEOARC_INLINE Floats mul_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
GEOARC_INLINE Doubles sqrt(Doubles x) { return vsqrtq_f64(x); }
GEOARC_INLINE unsigned bits(Mask64 mask) { return static_cast<unsigned>((mask[0] & 1) | (mask[1] & 2)); }
GEOARC_INLINE unsigned bits(Mask32 mask) { return vaddvq_s32(mask & Mask32{1, 2, 4, 8}); }

GEOARC_INLINE void load_pairs(const double* const* at, Doubles& first, Doubles& second) {
  first = vzip1q_f64(vld1q_f64(at[0]), vld1q_f64(at[1]));
  second = vzip2q_f64(vld1q_f64(at[0]), vld1q_f64(at[1]));
}

#else

GEOARC_INLINE Floats mul_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
GEOARC_INLINE unsigned bits(Mask32 mask) { return _mm256_movemask_ps(Floats(mask)); }

#if GEOARC_REGISTER_BYTES == 32

GEOARC_INLINE Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
GEOARC_INLINE Doubles sqrt(Doubles x) { return _mm256_sqrt_pd(x); }
GEOARC_INLINE unsigned bits(Mask64 mask) { return _mm256_movemask_pd(Doubles(mask)); }
GEOARC_INLINE Doubles lesser(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }
GEOARC_INLINE Doubles greater(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }

GEOARC_INLINE void load_pairs(const double* const* at, Doubles& first, Doubles& second) {
  const __m256d even = _mm256_loadu2_m128d(at[2], at[0]);
  const __m256d odd = _mm256_loadu2_m128d(at[3], at[1]);
  first = _mm256_unpacklo_pd(even, odd);
  second = _mm256_unpackhi_pd(even, odd);
}

#else

// The all-lanes masks avoid intrinsics in which GCC 12 sees an uninitialised variable.
GEOARC_INLINE Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
GEOARC_INLINE Doubles sqrt(Doubles x) { return _mm512_maskz_sqrt_pd(0xff, x); }
GEOARC_INLINE __mmask8 is_less(Doubles a, Doubles b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
GEOARC_INLINE __mmask8 is_at_most(Doubles a, Doubles b) { return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ); }
GEOARC_INLINE __mmask8 is_equal(Doubles a, Doubles b) { return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ); }
GEOARC_INLINE __mmask8 negated(__mmask8 mask) { return static_cast<__mmask8>(~mask); }
GEOARC_INLINE unsigned bits(__mmask8 mask) { return mask; }
GEOARC_INLINE Doubles blend(__mmask8 mask, Doubles if_set, Doubles if_clear) {
  return _mm512_mask_blend_pd(mask, if_clear, if_set);
}
GEOARC_INLINE Doubles lesser(Doubles a, Doubles b) { return _mm512_maskz_min_pd(0xff, a, b); }
GEOARC_INLINE Doubles greater(Doubles a, Doubles b) { return _mm512_maskz_max_pd(0xff, a, b); }

GEOARC_INLINE __m512d load_every_other_pair(const double* const* at) {
  const __m512d low = _mm512_castpd256_pd512(_mm256_loadu2_m128d(at[2], at[0]));
  return _mm512_maskz_insertf64x4(0xff, low, _mm256_loadu2_m128d(at[6], at[4]), 1);
}

GEOARC_INLINE void load_pairs(const double* const* at, Doubles& first, Doubles& second) {
  const __m512d even = load_every_other_pair(at);
  const __m512d odd = load_every_other_pair(at + 1);
  first = _mm512_maskz_unpacklo_pd(0xff, even, odd);
  second = _mm512_maskz_unpackhi_pd(0xff, even, odd);
}

#endif
#endif

GEOARC_INLINE Doubles mul_add(Doubles a, Doubles b, Doubles c) { return fma(a, b, c); }

#endif

GEOARC_INLINE void load_pairs(const double* const* at, double& first, double& second) {
  first = at[0][0];
  second = at[0][1];
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
