// Totals of items by key: what count_by_key and total_by_key give on either executor.
//
// count_by_key<Key, kGroup>(exec, count, limit, write_keys) counts the items of each key. Key has 32 or 64
// bits. write_keys(group, keys) stores the keys of kGroup consecutive items, of which any past `count` are
// ignored.
//
// total_by_key<Total>(exec, keys, limit, total_of) adds up total_of(i) for each key, and scrambles `keys`.
// Total's operator+ must be associative and commutative, exactly.
//
// Both take fewer than 2^31 items, with keys up to limit + 1. Those from `limit` on are left out.
#pragma once

#include <bit>
#include <cstdint>

#include "kernels/executor/buffer.h"

namespace geoarc {

// Whether the CPU counts in tables. Past the caches, or with many keys to an item, sorting is faster.
constexpr bool counts_in_tables(std::size_t count, std::uint64_t limit) {
  constexpr std::uint64_t kMostCounters = std::uint64_t{1} << 21;
  return limit <= kMostCounters && limit <= 4 * count;
}

template <class Total>
struct KeyTotals {
  Buffer<std::uint64_t> keys;  // Ascending.
  Buffer<Total> totals;
  bool passed_limit = false;  // Some key was limit + 1, which lets a kernel report a fault at no cost.

  std::size_t size() const { return keys.size(); }
};

// How many keys differ, and the greatest two of them, or 0 for those that are missing.
struct RunsEnd {
  std::uint64_t runs, last, next_to_last;

  static GEOARC_INLINE RunsEnd of(const std::uint64_t* keys, std::uint64_t runs) {
    return {runs, runs > 0 ? keys[runs - 1] : 0, runs > 1 ? keys[runs - 2] : 0};
  }
};

// Requires limit > 0.
template <class Total>
KeyTotals<Total> below_limit(const KeyTotals<Total>& all, const RunsEnd& end, std::uint64_t limit) {
  const std::size_t kept = end.runs - (end.last >= limit ? 1 : 0) - (end.next_to_last >= limit ? 1 : 0);
  return {slice(all.keys, 0, kept), slice(all.totals, 0, kept), end.last > limit};
}

}  // namespace geoarc
