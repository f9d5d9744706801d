// Search in offsets, for host and device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/target.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The last i with offsets[i] <= item, of `count` ranges.
template <class Offset>
GEOARC_INLINE std::size_t range_holding(const Offset* offsets, std::size_t count, std::uint64_t item) {
  std::size_t low = 0;
  while (count > 1) {
    const std::size_t half = count / 2;
    low += static_cast<std::uint64_t>(offsets[low + half]) <= item ? half : 0;
    count -= half;
  }
  return low;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
