#include "kernels/executor/cpu_key_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

constexpr int kMostKeyDigitBits = 11;
constexpr std::size_t kFewKeys = 48;
constexpr std::size_t kBucketItems = 8192;
constexpr std::size_t kCachedBytes = std::size_t{1} << 20;

using Cursors = std::array<std::uint32_t, std::size_t{1} << kMostKeyDigitBits>;

int width_of(std::uint64_t number) { return static_cast<int>(std::bit_width(number)); }

// The bits in which some key differs from `key`.
template <class Item>
std::uint64_t differing_bits(std::span<Item> items, std::uint64_t key) {
  std::uint64_t differing = 0;
  for (const Item& item : items) differing |= key_in(item) ^ key;
  return differing;
}

struct Digit {
  int shift, bits;

  std::size_t values() const { return std::size_t{1} << bits; }

  template <class Item>
  void count(std::span<Item> items, Cursors& counts) const {
    const Digit digit = *this;
    std::fill_n(counts.begin(), values(), 0);
    for (const Item& item : items) ++counts[digit.of(item)];
  }
  template <class Item>
  void scatter(std::span<Item> items, Cursors& cursors, Item* to) const {
    const Digit digit = *this;
    for (const Item item : items) to[cursors[digit.of(item)]++] = item;
  }
  template <class Item>
  std::size_t of(const Item& item) const {
    return key_in(item) >> shift & (values() - 1);
  }
};

// Least significant digit first.
template <class Item>
void sort_low_bits(std::span<Item> items, Item* spare, int bits) {
  if (items.size() <= kFewKeys) {
    return std::sort(items.begin(), items.end(), [](auto& a, auto& b) { return key_in(a) < key_in(b); });
  }
  const int widest = std::min(width_of(items.size()), kMostKeyDigitBits);
  const int passes = (bits + widest - 1) / widest;
  std::span<Item> from = items;
  Cursors cursors;
  for (Digit digit{0, (bits + passes - 1) / passes}; digit.shift < bits; digit.shift += digit.bits) {
    digit.count(from, cursors);
    for (std::uint32_t value = 0, next = 0; value < digit.values(); ++value)
      next += std::exchange(cursors[value], next);
    digit.scatter(from, cursors, spare);
    spare = std::exchange(from, {spare, items.size()}).data();
  }
  if (from.data() != items.data()) std::ranges::copy(from, items.begin());
}

// Returns how many keys differ.
template <class Item>
std::size_t sort_bucket(std::span<Item> items, Item* spare) {
  const int bits = width_of(differing_bits(items, key_in(items[0])));
  if (bits == 0) return 1;
  sort_low_bits(items, spare, bits);
  std::uint32_t runs = 1;
  for (std::size_t i = 1; i < items.size(); ++i) runs += key_in(items[i]) != key_in(items[i - 1]) ? 1 : 0;
  return runs;
}

// Moves the items to `to`, grouped by their top digit. If all keys are equal it moves nothing, and gives no
// bucket.
template <class Item>
std::vector<SortedBucket<Item>> distribute(int threads, std::span<Item> items, Item* to) {
  const auto shares = std::min<std::size_t>(threads, items.size() / kBucketItems);
  const auto share_of = [&](std::size_t share) {
    const std::size_t begin = items.size() * share / shares;
    return items.subspan(begin, items.size() * (share + 1) / shares - begin);
  };
  std::vector<std::uint64_t> differing(shares);
  run_jobs(threads, shares, [&](std::size_t share, int) {
    differing[share] = differing_bits(share_of(share), key_in(items[0]));
  });
  const int bits = width_of(std::ranges::max(differing));
  if (bits == 0) return {};
  const int digit_bits = std::min({width_of(items.size() / kBucketItems), kMostKeyDigitBits, bits});
  const Digit digit{bits - digit_bits, digit_bits};

  std::vector<Cursors> cursors(shares);
  run_jobs(threads, shares, [&](std::size_t share, int) { digit.count(share_of(share), cursors[share]); });
  std::vector<SortedBucket<Item>> buckets;
  for (std::uint32_t value = 0, next = 0; value < digit.values(); ++value) {
    const std::uint32_t first = next;
    for (Cursors& cursor : cursors) next += std::exchange(cursor[value], next);
    if (next > first) buckets.push_back({{to + first, to + next}});
  }
  run_jobs(threads, shares,
           [&](std::size_t share, int) { digit.scatter(share_of(share), cursors[share], to); });
  return buckets;
}

}  // namespace

template <class Item>
SortedKeys<Item> sort_keys(int threads, std::span<Item> items, Item* spare) {
  if (items.empty()) return {};
  if (items.size() <= 4 * kBucketItems) return {{{items}}, sort_bucket(items, spare)};
  SortedKeys<Item> sorted{distribute(threads, items, spare)};
  if (sorted.buckets.empty()) return {{{items}}, 1};
  // The unsorted items are free now. Each thread keeps to one stretch of them, which stays in its cache.
  const std::size_t stretch = std::min(kCachedBytes / sizeof(Item), items.size() / threads);
  for (const bool small : {true, false}) {
    run_jobs(threads, sorted.buckets.size(), [&](std::size_t index, int thread) {
      SortedBucket<Item>& bucket = sorted.buckets[index];
      if (small != (bucket.items.size() <= stretch)) return;
      const std::size_t free = small ? thread * stretch : bucket.items.data() - spare;
      bucket.first_run = sort_bucket(bucket.items, items.data() + free);
    });
  }
  for (SortedBucket<Item>& bucket : sorted.buckets)
    sorted.runs += std::exchange(bucket.first_run, sorted.runs);
  return sorted;
}

template SortedKeys<std::uint32_t> sort_keys(int, std::span<std::uint32_t>, std::uint32_t*);
template SortedKeys<std::uint64_t> sort_keys(int, std::span<std::uint64_t>, std::uint64_t*);
template SortedKeys<IndexedKey> sort_keys(int, std::span<IndexedKey>, IndexedKey*);

}  // namespace geoarc
