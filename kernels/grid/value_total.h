// An ExactSum is too large to keep for every cell. So a cell's values are put in buckets by their exponent,
// one for each digit of an ExactSum, and each bucket is totalled as a whole number. Real data fills one or
// two.
#pragma once

#include "kernels/math/exact_sum.h"

namespace geoarc {

// Of the values in one bucket: up to 2^44 of them.
struct ValueTotal {
  __uint128_t units;  // Of the bucket's digit, in two's complement.
  std::uint64_t count;
  double least, greatest;
  std::uint64_t padding;  // Zero, so that the bytes of equal totals are equal.

  GEOARC_INLINE ValueTotal operator+(const ValueTotal& other) const {
    return {units + other.units, count + other.count, other.least < least ? other.least : least,
            other.greatest > greatest ? other.greatest : greatest, 0};
  }
};

// A key is a cell's id, and then the bucket.
inline constexpr int kBucketBits = 7;

inline namespace GEOARC_TARGET {

inline constexpr int kInfinityBucket = 2045 / ExactSum::kDigitBits + 1;
inline constexpr int kNanBucket = kInfinityBucket + 1;

// The place of the last bit of the value's mantissa, counted from 2^-1074.
GEOARC_INLINE int lowest_place(double value) {
  return max(static_cast<int>(same_bits<std::uint64_t>(abs(value)) >> 52) - 1, 0);
}

GEOARC_INLINE int bucket_of(double value) {
  if (std::isfinite(value)) return lowest_place(value) / ExactSum::kDigitBits;
  return std::isnan(value) ? kNanBucket : kInfinityBucket;
}

GEOARC_INLINE ValueTotal total_of_value(double value) {
  if (std::isnan(value)) return {0, 1, 0, 0, 0};
  const int place = lowest_place(value);
  const __uint128_t mantissa =
      same_bits<std::uint64_t>(abs(value)) - (static_cast<std::uint64_t>(place) << 52);
  const __uint128_t units = mantissa << place % ExactSum::kDigitBits;
  return {value < 0 ? -units : units, 1, value + 0.0, value + 0.0, 0};  // -0 would make the order matter.
}

// Requires a bucket below kNanBucket.
inline void add_bucket(ExactSum& sum, int bucket, const ValueTotal& total) {
  if (bucket == kInfinityBucket) {
    sum.add(total.least);
    return sum.add(total.greatest);
  }
  auto rest = static_cast<__int128_t>(total.units);
  for (int digit = bucket; digit < bucket + 3; ++digit, rest >>= ExactSum::kDigitBits)
    sum.words[digit] += static_cast<std::int64_t>(rest & ((1 << ExactSum::kDigitBits) - 1));
  sum.words[bucket + 3] += static_cast<std::int64_t>(rest);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
