// Independent work items side by side: eight in SIMD registers, or one in a GPU thread.
#pragma once

#include <cstddef>

#include "kernels/simd/octet.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

using Lanes = std::conditional_t<kHasSimd, Octet<double>, double>;

template <class T>
inline constexpr int kLaneCount = Number<T> ? 1 : 8;
inline constexpr int kLanes = kLaneCount<Lanes>;

// What comparing two values of T gives.
template <class T>
using MaskOf = decltype(T{} < T{});

// Lane i is value_of(i).
template <class T, class F>
GEOARC_INLINE T from_lanes(const F& value_of) {
  if constexpr (Number<T>) {
    return value_of(0);
  } else {
    return T::from(value_of);
  }
}

// Each lane reads two adjacent doubles at address_of(lane).
template <class T, class F>
GEOARC_INLINE void gather_pairs(const F& address_of, T& first, T& second) {
  const double* at[kLaneCount<T>];
  GEOARC_UNROLL for (int i = 0; i < kLaneCount<T>; ++i) at[i] = address_of(i);
  load_pairs(at, first, second);
}

GEOARC_INLINE std::size_t ceil_div(std::size_t count, std::size_t size) { return (count + size - 1) / size; }

GEOARC_INLINE std::size_t lane_groups(std::size_t items) { return ceil_div(items, kLanes); }

// The items of one group, of lane_groups(items). Spare lanes repeat the last item.
struct LaneGroup {
  std::size_t first;
  int count;

  GEOARC_INLINE LaneGroup(std::size_t group, std::size_t items)
      : first(group * kLanes),
        count(kLanes == 1 ? 1 : static_cast<int>(min<std::size_t>(kLanes, items - first))) {}
  GEOARC_INLINE std::size_t item(int lane_index) const { return first + min(lane_index, count - 1); }
  GEOARC_INLINE unsigned used() const { return (1U << count) - 1; }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
