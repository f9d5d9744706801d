#include "kernels/executor/cpu_sort.h"

#include <array>

namespace geoarc {
namespace {

constexpr std::size_t kFewItems = 20;
constexpr int kMostDigitBits = 11;

// `from` and `to` may be the same.
void insertion_sort(const KeyedItem* from, KeyedItem* to, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const KeyedItem moving = from[i];
    std::size_t at = i;
    for (; at > 0 && to[at - 1].key > moving.key; --at) to[at] = to[at - 1];
    to[at] = moving;
  }
}

}  // namespace

// Most significant digit first. Digits divide the range that the keys really span, into about one bin an
// item. Each level of recursion takes at least five bits off that range.
void radix_sort(KeyedItem* items, KeyedItem* spare, std::size_t count) {
  if (count <= kFewItems) return insertion_sort(items, items, count);
  std::uint64_t least = items[0].key;
  std::uint64_t greatest = least;
  for (std::size_t i = 1; i < count; ++i) {
    least = std::min(least, items[i].key);
    greatest = std::max(greatest, items[i].key);
  }
  if (least == greatest) return;
  const int digit_bits = std::min(static_cast<int>(std::bit_width(count)) + 1, kMostDigitBits);
  const int shift = std::max(static_cast<int>(std::bit_width(greatest - least)) - digit_bits, 0);
  const std::size_t bins = ((greatest - least) >> shift) + 1;

  std::array<std::size_t, std::size_t{1} << kMostDigitBits> cursors;
  std::fill_n(cursors.begin(), bins, 0);
  for (std::size_t i = 0; i < count; ++i) ++cursors[(items[i].key - least) >> shift];
  std::size_t fullest = 0;
  for (std::size_t bin = 0, next = 0; bin < bins; ++bin) {
    fullest = std::max(fullest, cursors[bin]);
    next += std::exchange(cursors[bin], next);
  }
  for (std::size_t i = 0; i < count; ++i) spare[cursors[(items[i].key - least) >> shift]++] = items[i];
  for (std::size_t bin = 0, first = 0; fullest > kFewItems && bin < bins; first = cursors[bin++]) {
    if (cursors[bin] - first > kFewItems) radix_sort(spare + first, items + first, cursors[bin] - first);
  }
  insertion_sort(spare, items, count);  // Items move only within the small bins.
}

}  // namespace geoarc
