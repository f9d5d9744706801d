// Sorts bare keys on the CPU: one parallel pass into buckets that fit in cache, then a radix sort of each.
// Only the bits in which keys differ are looked at, so keys that crowd together cost less, not more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace geoarc {

struct IndexedKey {
  std::uint64_t key;
  std::size_t index;
};

inline std::uint64_t key_in(std::uint64_t key) { return key; }
inline std::uint64_t key_in(const IndexedKey& item) { return item.key; }

template <class Item>
struct SortedBucket {
  std::span<Item> items;      // Equal keys share a bucket.
  std::size_t first_run = 0;  // How many different keys lie in the buckets before.
};

template <class Item>
struct SortedKeys {
  std::vector<SortedBucket<Item>> buckets;  // Ascending. None is empty.
  std::size_t runs = 0;
};

// For std::uint32_t, std::uint64_t and IndexedKey. The result lies in `items` or in `spare`, of the same
// size.
template <class Item>
SortedKeys<Item> sort_keys(int threads, std::span<Item> items, Item* spare);

}  // namespace geoarc
