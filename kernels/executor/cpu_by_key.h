// count_by_key and total_by_key on the CPU. key_totals.h documents them.
#pragma once

#include "kernels/executor/cpu_key_sort.h"
#include "kernels/executor/executor.h"
#include "kernels/executor/key_totals.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Sorts the items, and adds up total_of(item) for each key.
template <class Total, class Item, class TotalOf>
KeyTotals<Total> total_by_sorting(Executor& exec, std::span<Item> items, std::uint64_t limit,
                                  const TotalOf& total_of) {
  const auto spare = exec.allocate<Item>(items.size());
  const SortedKeys<Item> sorted = sort_keys(exec.workers(), items, spare.data());
  const KeyTotals<Total> all{exec.allocate<std::uint64_t>(sorted.runs), exec.allocate<Total>(sorted.runs)};
  const auto write_bucket = [&](std::size_t bucket) {
    const auto [bucket_items, first_run] = sorted.buckets[bucket];
    std::uint64_t* const keys = all.keys.data() + first_run;
    Total* const totals = all.totals.data() + first_run;
    std::uint64_t key = keys[0] = key_in(bucket_items[0]);
    if constexpr (std::is_integral_v<Item>) {
      if (key == bucket_items.back()) return void(totals[0] = bucket_items.size());
    }
    Total total = totals[0] = total_of(bucket_items[0]);
    std::size_t run = 0;
    for (const Item& item : bucket_items.subspan(1)) {  // It stores every time, so as not to branch.
      const bool same = key_in(item) == key;
      run += same ? 0 : 1;
      keys[run] = key = key_in(item);
      if constexpr (std::is_integral_v<Item>) {
        totals[run] = total = (total & -Total{same}) + 1;
      } else {
        total_of.look_ahead((&item)[min<std::ptrdiff_t>(32, &bucket_items.back() - &item)]);
        totals[run] = total = same ? total + total_of(item) : total_of(item);
      }
    }
  };
  exec.for_each(sorted.buckets.size(), write_bucket, 1);
  return below_limit(all, RunsEnd::of(all.keys.data(), sorted.runs), limit);
}

template <class Key, int kGroup, class WriteKeys>
void count_into_table(std::size_t begin, std::size_t end, WriteKeys write_keys, std::uint32_t* table) {
  constexpr std::size_t kBlock = 128;
  alignas(64) Key keys[kBlock];
  for (std::size_t first = begin; first < end; first += kBlock) {
    const std::size_t size = min(kBlock, end - first);
    for (std::size_t i = 0; i < size; i += kGroup) write_keys((first + i) / kGroup, keys + i);
    // Increments of one counter would each wait for the last.
    if (keys[0] == keys[size - 1] && std::equal(keys + 1, keys + size, keys)) {
      table[keys[0]] += size;
    } else {
      GEOARC_UNROLL for (std::size_t i = 0; i < size; ++i)++ table[keys[i]];
    }
  }
}

// Each of `tables` threads has a counter for every key.
template <class Key, int kGroup, class WriteKeys>
KeyTotals<std::uint64_t> count_in_tables(Executor& exec, std::size_t count, std::uint64_t limit,
                                         std::size_t tables, const WriteKeys& write_keys) {
  constexpr std::size_t kStretch = 64;  // Of counters, passed over together if all are 0.
  const std::size_t size = ceil_div(limit + 2, kStretch) * kStretch;
  const auto storage = exec.allocate<std::uint32_t>(tables * size);
  std::uint32_t* const counts = storage.data();
  const std::size_t share = ceil_div(count, tables * kGroup) * kGroup;
  const auto fill_table = [&](std::size_t table) {
    std::fill_n(counts + table * size, size, 0);
    count_into_table<Key, kGroup>(table * share, min(count, (table + 1) * share), write_keys,
                                  counts + table * size);
  };
  exec.for_each(tables, fill_table, 1);
  for (std::size_t table = 1; table < tables; ++table) {
    for (std::size_t key = 0; key < size; ++key) counts[key] += counts[table * size + key];
  }
  const std::size_t room = min(count + 1, size);
  const KeyTotals<std::uint64_t> all{exec.allocate<std::uint64_t>(room), exec.allocate<std::uint64_t>(room)};
  std::size_t runs = 0;
  for (std::size_t first = 0; first < size; first += kStretch) {
    std::uint32_t any = 0;
    for (std::size_t i = 0; i < kStretch; ++i) any |= counts[first + i];
    if (any == 0) continue;
    for (std::size_t key = first; key < first + kStretch; ++key) {
      all.keys[runs] = key;
      all.totals[runs] = counts[key];
      runs += counts[key] != 0 ? 1 : 0;
    }
  }
  return below_limit(all, RunsEnd::of(all.keys.data(), runs), limit);
}

template <class Key, int kGroup, class WriteKeys>
KeyTotals<std::uint64_t> count_by_key(Executor& exec, std::size_t count, std::uint64_t limit,
                                      const WriteKeys& write_keys) {
  constexpr std::size_t kLeastShare = 8192;
  if constexpr (sizeof(Key) == 4) {
    if (counts_in_tables(count, limit)) {
      const std::size_t tables = min<std::size_t>(exec.workers(), 1 + count / max(limit, kLeastShare));
      return count_in_tables<Key, kGroup>(exec, count, limit, tables, write_keys);
    }
  }
  const std::size_t groups = ceil_div(count, kGroup);
  const auto storage = exec.allocate<Key>(groups * kGroup);
  exec.for_each(groups, [write_keys, keys = storage.data()](std::size_t group) {
    write_keys(group, keys + group * kGroup);
  });
  return total_by_sorting<std::uint64_t>(exec, std::span(storage.data(), count), limit,
                                         [](Key) { return 1; });
}

template <class TotalOf>
struct TotalOfItem {
  TotalOf total_of;

  GEOARC_INLINE auto operator()(const IndexedKey& item) const { return total_of(item.index); }
  GEOARC_INLINE void look_ahead([[maybe_unused]] const IndexedKey& later) const {
    if constexpr (requires { total_of.look_ahead(later.index); }) total_of.look_ahead(later.index);
  }
};

template <class Total, class TotalOf>
KeyTotals<Total> total_by_key(Executor& exec, const Buffer<std::uint64_t>& keys, std::uint64_t limit,
                              const TotalOf& total_of) {
  const auto items = exec.allocate<IndexedKey>(keys.size());
  exec.for_each(keys.size(), [from = keys.data(), to = items.data()](std::size_t i) {
    to[i] = {from[i], i};
  });
  return total_by_sorting<Total>(exec, std::span(items.data(), items.size()), limit,
                                 TotalOfItem<TotalOf>{total_of});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
