// Kernels and pipelines are compiled once for each back end: portable, avx2, avx512 and gpu. The build
// names it in GEOARC_TARGET, and each copy lives in the inline namespace of that name.
#pragma once

#ifndef GEOARC_TARGET
#define GEOARC_TARGET portable
#define GEOARC_TARGET_SIMD kPortable
#endif

// GEOARC_LAMBDA begins a lambda that an executor runs, and GEOARC_DEVICE marks a function that calls one.
// Other functions are GEOARC_INLINE, or GEOARC_OUTLINE if they are
// long or seldom run. GEOARC_KERNEL is for long ones that a GPU thread should still keep in registers.
#ifdef __CUDACC__
#define GEOARC_LAMBDA [=] __device__
#define GEOARC_DEVICE __device__
#define GEOARC_INLINE __host__ __device__ __forceinline__
#define GEOARC_OUTLINE __host__ __device__ __noinline__ inline
#define GEOARC_KERNEL GEOARC_INLINE
#else
#define GEOARC_LAMBDA [=]
#define GEOARC_DEVICE
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)  // Forced inlining makes those builds slow.
#define GEOARC_INLINE __attribute__((always_inline)) inline
#else
#define GEOARC_INLINE inline
#endif
#define GEOARC_OUTLINE __attribute__((noinline)) inline
#define GEOARC_KERNEL inline
#endif

// A constant table that host and device code both read, through GEOARC_READ_TABLE(name).
#ifdef __CUDACC__
#define GEOARC_TABLE(name, ...)             \
  inline constexpr auto name = __VA_ARGS__; \
  static __device__ const auto name##OnDevice = name
#else
#define GEOARC_TABLE(name, ...) inline constexpr auto name = __VA_ARGS__
#endif
#ifdef __CUDA_ARCH__
#define GEOARC_READ_TABLE(name) name##OnDevice
#else
#define GEOARC_READ_TABLE(name) name
#endif
