// Sorted lists, and groups of neighbours in them.
#pragma once

#include <bit>

#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The first index from which `holds` is true up to `last`, in about twice as many steps as their distance has
// bits. Requires that it is false for all before that.
template <class Holds>
GEOARC_INLINE std::size_t group_start(std::size_t last, const Holds& holds) {
  std::size_t step = 1;
  for (; step <= last && holds(last - step); step *= 2) last -= step;
  for (step /= 2; step > 0; step /= 2) last -= step <= last && holds(last - step) ? step : 0;
  return last;
}

// Two numbers as one that sorts by the first.
GEOARC_INLINE std::uint64_t packed(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32 | low;
}
GEOARC_INLINE std::uint32_t high_half(std::uint64_t both) { return static_cast<std::uint32_t>(both >> 32); }
GEOARC_INLINE std::uint32_t low_half(std::uint64_t both) { return static_cast<std::uint32_t>(both); }

inline int packed_bits(std::size_t largest_high) {
  return 32 + static_cast<int>(std::bit_width(largest_high));
}

template <class T>
struct StoreAtRank {
  T* items;

  GEOARC_INLINE void operator()(std::size_t rank, const T& item) const { items[rank] = item; }
};

// Without the unused bits between the halves, which would cost the sort a pass.
struct DenseKey {
  int low_bits;

  GEOARC_INLINE SortKey operator()(std::uint64_t both) const {
    return {std::uint64_t{high_half(both)} << low_bits | low_half(both), 0};
  }
};

inline Buffer<std::uint64_t> sorted_packed(Executor& exec, const Buffer<std::uint64_t>& numbers,
                                           std::size_t largest_high, std::size_t largest_low) {
  const auto sorted = exec.allocate<std::uint64_t>(numbers.size());
  const auto low_bits = static_cast<int>(std::bit_width(largest_low));
  const auto high_bits = static_cast<int>(std::bit_width(largest_high));
  exec.sort(std::span(&numbers, 1), DenseKey{low_bits}, {.major = high_bits + low_bits, .minor = 0},
            StoreAtRank<std::uint64_t>{sorted.data()});
  return sorted;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
