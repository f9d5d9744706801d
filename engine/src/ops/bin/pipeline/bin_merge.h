// Totals that were made batch by batch, merged into one.
#pragma once

#include "engine/src/ops/bin/jobs.h"
#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A parallel merge of two lists with ascending keys (merge path). Each work item takes an equal chunk of the
// merged order, and finds its start by bisection. A key in both lists belongs to the chunk that has a's.
template <class Total>
struct MergeOfTwo {
  static constexpr std::size_t kChunk = 8 * Executor::kRunOfItems;

  struct List {
    const std::uint64_t* keys;
    const Total* totals;
    std::size_t size;

    GEOARC_INLINE std::uint64_t key(std::size_t i) const { return i < size ? keys[i] : UINT64_MAX; }
  };
  List a, b;

  // Calls found(key, place in a, place in b) for each key that the chunk owns.
  template <class Found>
  GEOARC_INLINE void walk(std::size_t chunk, const Found& found) const {
    const std::size_t first = chunk * kChunk;
    std::size_t i = first - min(first, b.size);
    for (std::size_t end = min(first, a.size); i < end;) {
      const std::size_t middle = (i + end) / 2;
      if (a.keys[middle] <= b.keys[first - middle - 1]) {
        i = middle + 1;
      } else {
        end = middle;
      }
    }
    std::size_t j = first - i;
    if (i > 0 && a.keys[i - 1] == b.key(j)) ++j;
    while (i + j < min(first + kChunk, a.size + b.size)) {
      const std::uint64_t in_a = a.key(i);
      const std::uint64_t in_b = b.key(j);
      found(min(in_a, in_b), i, j);
      i += in_a <= in_b ? 1 : 0;
      j += in_b <= in_a ? 1 : 0;
    }
  }

  // How many keys the chunk owns.
  GEOARC_INLINE std::uint64_t operator()(std::size_t chunk) const {
    std::uint64_t count = 0;
    walk(chunk, [&](std::uint64_t, std::size_t, std::size_t) { ++count; });
    return count;
  }
};

template <class Total>
struct WriteMerged {
  MergeOfTwo<Total> merge;
  const std::uint64_t* offsets;
  std::uint64_t* keys;
  Total* totals;

  GEOARC_INLINE void operator()(std::size_t chunk) const {
    std::uint64_t row = offsets[chunk];
    merge.walk(chunk, [&](std::uint64_t key, std::size_t i, std::size_t j) {
      const bool in_a = merge.a.key(i) == key;
      const Total& one = in_a ? merge.a.totals[i] : merge.b.totals[j];
      keys[row] = key;
      totals[row++] = in_a && merge.b.key(j) == key ? one + merge.b.totals[j] : one;
    });
  }
};

template <class Total>
KeyTotals<Total> merge_lists(Executor& exec, const MergeOfTwo<Total>& merge) {
  constexpr std::size_t kGrain = 16;
  const Ranges ranges = make_ranges(exec, ceil_div(merge.a.size + merge.b.size, merge.kChunk), merge, kGrain);
  KeyTotals<Total> all{exec.allocate<std::uint64_t>(ranges.items), exec.allocate<Total>(ranges.items)};
  exec.for_each(ranges.owners(),
                WriteMerged<Total>{merge, ranges.offsets.data(), all.keys.data(), all.totals.data()}, kGrain);
  return all;
}

template <class Total>
class TotalsMerger {
 public:
  void add(Executor& exec, const KeyTotals<Total>& part) {
    if (part.size() > 0) parts_.push_back(part);
    while (worth_merging(parts_)) merge_last_two(exec);
  }

  KeyTotals<Total> merged(Executor& exec) {
    while (parts_.size() > 1) merge_last_two(exec);
    return parts_.empty() ? KeyTotals<Total>() : parts_.front();
  }

 private:
  void merge_last_two(Executor& exec) {
    const KeyTotals<Total> b = parts_.back();
    parts_.pop_back();
    KeyTotals<Total>& a = parts_.back();
    a = merge_lists<Total>(
        exec, {{a.keys.data(), a.totals.data(), a.size()}, {b.keys.data(), b.totals.data(), b.size()}});
  }

  std::vector<KeyTotals<Total>> parts_;
};

}  // namespace GEOARC_TARGET

template <class Exec, class Total>
KeyTotals<Total> run_merge(Exec& exec, const KeyTotals<Total>& a, const KeyTotals<Total>& b) {
  const auto a_keys = exec.template input<std::uint64_t>(a.keys);
  const auto a_totals = exec.template input<Total>(a.totals);
  const auto b_keys = exec.template input<std::uint64_t>(b.keys);
  const auto b_totals = exec.template input<Total>(b.totals);
  return merge_lists<Total>(
      exec, {{a_keys.data(), a_totals.data(), a.size()}, {b_keys.data(), b_totals.data(), b.size()}});
}

}  // namespace geoarc
