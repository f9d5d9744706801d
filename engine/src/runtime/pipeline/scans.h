// Running totals under any operation, and lists that keep their order as they are thinned.
#pragma once

#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The items that one thread takes in turn.
inline constexpr std::size_t kScanBlock = Executor::kRunOfItems > 16 ? 1024 : 16;

template <class T, class Combine>
struct ScanBlocks {
  T *values, *totals;
  std::size_t count;
  Combine combine;

  GEOARC_INLINE void operator()(std::size_t block) const {
    T total = values[block * kScanBlock];
    for (std::size_t i = block * kScanBlock + 1; i < min((block + 1) * kScanBlock, count); ++i)
      values[i] = total = combine(total, values[i]);
    totals[block] = total;
  }
};

template <class T, class Combine>
struct AddEarlierBlocks {
  T *values, *totals;
  Combine combine;

  GEOARC_INLINE void operator()(std::size_t i) const {
    values[kScanBlock + i] = combine(totals[i / kScanBlock], values[kScanBlock + i]);
  }
};

// Replaces each value with combine(all before it, itself). `combine` must be associative, exactly.
template <class T, class Combine>
void inclusive_scan(Executor& exec, const Buffer<T>& values, const Combine& combine) {
  const auto totals = exec.allocate<T>(ceil_div(values.size(), kScanBlock));
  exec.for_each(totals.size(), ScanBlocks<T, Combine>{values.data(), totals.data(), values.size(), combine},
                8);
  if (totals.size() <= 1) return;
  inclusive_scan(exec, totals, combine);
  exec.for_each(values.size() - kScanBlock,
                AddEarlierBlocks<T, Combine>{values.data(), totals.data(), combine});
}

template <class T>
struct CopyKept {
  const T* items;
  const std::uint64_t* offsets;
  T* kept;

  GEOARC_INLINE void operator()(std::size_t i) const {
    if (offsets[i + 1] != offsets[i]) kept[offsets[i]] = items[i];
  }
};

// The items whose index is_kept(), in their order.
template <class T, class IsKept>
Buffer<T> kept_in_order(Executor& exec, const Buffer<T>& items, const IsKept& is_kept) {
  if (items.empty()) return items;
  const Ranges ranges = make_ranges(exec, items.size(), is_kept);
  if (ranges.items == items.size()) return items;
  const auto kept = exec.allocate<T>(ranges.items);
  exec.for_each(items.size(), CopyKept<T>{items.data(), ranges.offsets.data(), kept.data()});
  return kept;
}

struct BetterInGroup {
  template <class T>
  GEOARC_INLINE T operator()(const T& earlier, const T& later) const {
    return earlier.is_in_group_of(later) && !later.beats(earlier) ? earlier : later;
  }
};

template <class T>
struct EndsGroup {
  const T* items;
  std::size_t count;

  GEOARC_INLINE bool operator()(std::size_t i) const {
    return i + 1 == count || !items[i].is_in_group_of(items[i + 1]);
  }
};

// From a list in which each group's items are together, the one of each that no other beats(). Uses up the
// list.
template <class T>
Buffer<T> best_of_groups(Executor& exec, const Buffer<T>& items) {
  inclusive_scan(exec, items, BetterInGroup());
  return kept_in_order(exec, items, EndsGroup<T>{items.data(), items.size()});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
