// Finding the first item that a kernel objects to.
#pragma once

#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr std::uint64_t kNoIndex = ~std::uint64_t{0};

struct LowerIndex {
  GEOARC_INLINE std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return min(a, b); }
};

// The least of index_of(i), which is kNoIndex where there is nothing to report. Each i is visited once.
template <class IndexOf>
std::uint64_t first_index(Executor& exec, std::size_t count, const IndexOf& index_of, std::size_t grain) {
  return exec.reduce(count, std::uint64_t{kNoIndex}, index_of, LowerIndex{}, grain);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
