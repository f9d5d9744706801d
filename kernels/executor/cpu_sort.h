// The CPU executor's sort: one parallel pass into buckets that fit in cache, then a radix sort of each.
// Comparison sorts take four times as long on these keys, which would make sorting the largest stage.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/executor/buffer.h"
#include "kernels/executor/cpu_threads.h"
#include "kernels/executor/pool.h"

namespace geoarc {

struct KeyedItem {
  std::uint64_t key;
  const void* item;
};

// Not stable. `spare` has the same size.
void radix_sort(KeyedItem* items, KeyedItem* spare, std::size_t count);

template <class T, class KeyOf, class Consume>
class CpuSort {
 public:
  CpuSort(Pool& pool, int threads, const KeyOf& key_of, KeyBits key_bits, const Consume& consume)
      : pool_(pool), threads_(threads), key_of_(key_of), has_minor_(key_bits.minor > 0), consume_(consume) {}

  void run(std::span<const Buffer<T>> pieces) {
    for (const Buffer<T>& piece : pieces) total_ += piece.size();
    if (total_ <= 4 * kBucketItems) {
      std::vector<std::span<const T>> all(pieces.begin(), pieces.end());
      Buffer<KeyedItem> scratch;
      sort_bucket(all, total_, 0, scratch);
      return;
    }
    cut_into_shares(pieces);
    choose_splitters();
    const Buffer<T> bucketed = allocate<T>(total_);
    const std::vector<std::size_t> starts = distribute(bucketed.data());
    std::vector<Buffer<KeyedItem>> scratch(threads_);
    run_jobs(threads_, splitters_.size(), [&](std::size_t bucket, int thread) {
      const std::span<const T> items(bucketed.data() + starts[bucket], starts[bucket + 1] - starts[bucket]);
      sort_bucket({&items, 1}, items.size(), starts[bucket], scratch[thread]);
    });
  }

 private:
  static constexpr std::size_t kBucketItems = 4096;
  static constexpr std::size_t kMostBuckets = 1024;

  // What one thread distributes in one go.
  struct Share {
    std::vector<std::span<const T>> spans;
    std::size_t first = 0;
  };

  template <class U>
  Buffer<U> allocate(std::size_t count) const {
    return {pool_.take(count * sizeof(U)), count};
  }

  void cut_into_shares(std::span<const Buffer<T>> pieces) {
    const std::size_t share_size = total_ / (4 * static_cast<std::size_t>(threads_)) + 1;
    std::size_t done = 0;
    for (std::span<const T> rest : pieces) {
      while (!rest.empty()) {
        if (done % share_size == 0) shares_.push_back({{}, done});
        const std::size_t count = std::min(rest.size(), share_size - done % share_size);
        shares_.back().spans.push_back(rest.first(count));
        rest = rest.subspan(count);
        done += count;
      }
    }
  }

  // Quantiles of a sample, so that clustered keys fill the buckets evenly too.
  void choose_splitters() {
    splitters_.resize(std::min(std::bit_floor(total_ / kBucketItems), kMostBuckets));
    const std::size_t step = total_ / (8 * splitters_.size());
    std::vector<std::uint64_t> sample;
    std::size_t at = 0;
    for (const Share& share : shares_) {
      for (const std::span<const T> items : share.spans) {
        for (; at < items.size(); at += step) sample.push_back(key_of_(items[at]).major);
        at -= items.size();
      }
    }
    std::ranges::sort(sample);
    for (std::size_t i = 1; i < splitters_.size(); ++i)
      splitters_[i] = sample[i * sample.size() / splitters_.size()];
  }

  // Many bisections at a time, since each waits on its own loads.
  void find_buckets(std::span<const T> items, std::uint16_t* buckets, std::size_t* counts) const {
    constexpr std::size_t kAtOnce = 64;
    const std::uint64_t* splitters = splitters_.data();
    for (std::size_t first = 0; first < items.size(); first += kAtOnce) {
      const std::size_t count = std::min(kAtOnce, items.size() - first);
      std::uint64_t keys[kAtOnce] = {};
      std::size_t found[kAtOnce] = {};
      for (std::size_t i = 0; i < count; ++i) keys[i] = key_of_(items[first + i]).major;
      for (std::size_t half = splitters_.size() / 2; half > 0; half /= 2) {
        for (std::size_t i = 0; i < kAtOnce; ++i) found[i] += half * (splitters[found[i] + half] <= keys[i]);
      }
      for (std::size_t i = 0; i < count; ++i)
        ++counts[buckets[first + i] = static_cast<std::uint16_t>(found[i])];
    }
  }

  // Returns where each bucket starts, and the total.
  std::vector<std::size_t> distribute(T* bucketed) const {
    const std::size_t bucket_count = splitters_.size();
    const Buffer<std::uint16_t> bucket_of = allocate<std::uint16_t>(total_);
    std::vector<std::size_t> cursors(shares_.size() * bucket_count);
    const auto for_each_span = [&](const auto& work) {
      run_jobs(threads_, shares_.size(), [&](std::size_t share, int) {
        std::uint16_t* buckets = bucket_of.data() + shares_[share].first;
        for (const std::span<const T> items : shares_[share].spans) {
          work(items, buckets, &cursors[share * bucket_count]);
          buckets += items.size();
        }
      });
    };
    for_each_span(
        [&](auto items, auto* buckets, std::size_t* counts) { find_buckets(items, buckets, counts); });
    std::vector<std::size_t> starts(bucket_count + 1);
    for (std::size_t bucket = 0, next = 0; bucket < bucket_count; starts[++bucket] = next) {
      for (std::size_t at = bucket; at < cursors.size(); at += bucket_count)
        next += std::exchange(cursors[at], next);
    }
    for_each_span([&](auto items, const auto* buckets, std::size_t* cursor) {
      for (std::size_t i = 0; i < items.size(); ++i) {
        T* const to = bucketed + cursor[buckets[i]]++;
        // The processor's own prefetcher cannot follow a thousand buckets.
        __builtin_prefetch(reinterpret_cast<const char*>(to) + 128, 1);
        *to = items[i];
      }
    });
    return starts;
  }

  void sort_bucket(std::span<const std::span<const T>> spans, std::size_t count, std::size_t first_rank,
                   Buffer<KeyedItem>& scratch) const {
    if (scratch.size() < 2 * count) scratch = allocate<KeyedItem>(std::bit_ceil(2 * count));
    KeyedItem* const keyed = scratch.data();
    KeyedItem* next = keyed;
    for (const std::span<const T> items : spans) {
      for (const T& item : items) *next++ = {key_of_(item).major, &item};
    }
    radix_sort(keyed, keyed + count, count);
    const auto item_at = [&](std::size_t i) -> const T& { return *static_cast<const T*>(keyed[i].item); };
    for (std::size_t first = 0, end = 1; has_minor_ && first < count; first = end++) {
      while (end < count && keyed[end].key == keyed[first].key) ++end;
      if (end - first == 1) continue;
      for (std::size_t i = first; i < end; ++i) keyed[i].key = key_of_(item_at(i)).minor;
      radix_sort(keyed + first, keyed + count, end - first);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (requires { consume_.look_ahead(item_at(i)); })
        consume_.look_ahead(item_at(std::min(i + 16, count - 1)));
      consume_(first_rank + i, item_at(i));
    }
  }

  Pool& pool_;
  int threads_;
  KeyOf key_of_;
  bool has_minor_;
  Consume consume_;
  std::size_t total_ = 0;
  std::vector<Share> shares_;
  std::vector<std::uint64_t> splitters_;  // Each bucket's least key.
};

}  // namespace geoarc
