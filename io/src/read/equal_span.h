// The elements of a sorted vector that have one key.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace geoarc::io {

// Clang 14 cannot compile libstdc++'s std::ranges::equal_range.
template <class T, class Key>
std::span<T> equal_span(std::vector<T>& sorted, const Key& key, Key T::*key_of) {
  return {std::ranges::lower_bound(sorted, key, {}, key_of),
          std::ranges::upper_bound(sorted, key, {}, key_of)};
}

}  // namespace geoarc::io
