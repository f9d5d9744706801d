// The elements of a sorted array that have one key.
#pragma once

#include <algorithm>
#include <span>

namespace geoarc::io {

// Clang 14 cannot compile libstdc++'s std::ranges::equal_range.
template <class Range, class T, class Key>
std::span<T> equal_span(Range& sorted, const Key& key, Key T::*key_of) {
  return {std::ranges::lower_bound(sorted, key, {}, key_of),
          std::ranges::upper_bound(sorted, key, {}, key_of)};
}

}  // namespace geoarc::io
