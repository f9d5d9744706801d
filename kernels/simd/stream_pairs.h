// Reading a long array of pairs of doubles, front to back.
#pragma once

#include "kernels/simd/lanes.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Lane i takes pair i. It also asks for pairs further on, so that they arrive while the caller works on
// these.
GEOARC_INLINE void stream_pairs(const double* pairs, Lanes& first, Lanes& second) {
#if GEOARC_REGISTER_BYTES > 0
  constexpr std::uintptr_t kAheadBytes = 4096;
  for (const std::uintptr_t bytes : {kAheadBytes, kAheadBytes + 64}) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the array.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(pairs) + bytes), 0, 0);
  }
#endif
#if GEOARC_REGISTER_BYTES == 64
  const __m512d low = _mm512_loadu_pd(pairs);
  const __m512d high = _mm512_loadu_pd(pairs + 8);
  first.part[0] = _mm512_permutex2var_pd(low, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), high);
  second.part[0] = _mm512_permutex2var_pd(low, _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15), high);
#else
  gather_pairs([&](int i) { return pairs + 2 * i; }, first, second);
#endif
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
