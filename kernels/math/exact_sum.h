// Sums of arbitrary doubles with no rounding on the way, so that order, threads and device change no bit.
#pragma once

#include <cstdint>

#include "kernels/math/double_double.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A fixed-point number wide enough for 2^64 doubles of any size. It takes 608 bytes, so a GPU thread should
// add to a ShortSum and bring only the rest here. ExactSum{} is zero, and so is cleared memory.
// At most 2^32 values may be added between one merge and the next.
struct ExactSum {
  static constexpr int kDigitBits = 30;
  static constexpr int kDigits = 73;
  enum Special : std::uint8_t { kNan = kDigits, kPlusInfinity, kMinusInfinity, kWords };

  // Digit i counts units of 2^(30 i - 1074), and keeps its carries until the next merge. Then come counts of
  // the special values. Adding two sums word by word, as MPI_SUM does, adds their values.
  std::int64_t words[kWords];

  GEOARC_INLINE void add(double value) {
    spread(value, [this](int word, std::int64_t amount) { words[word] += amount; });
  }

  // For a sum that several threads add to at once.
  GEOARC_INLINE void add_atomically(double value) {
    spread(value, [this](int word, std::int64_t amount) {
      if (amount == 0) return;
#ifdef __CUDA_ARCH__
      atomicAdd(reinterpret_cast<unsigned long long*>(words + word), static_cast<unsigned long long>(amount));
#else
      __atomic_fetch_add(words + word, amount, __ATOMIC_RELAXED);
#endif
    });
  }

  GEOARC_INLINE void merge(const ExactSum& other) {
    for (int word = 0; word < kWords; ++word) words[word] += other.words[word];
    carry();
  }

  // Correctly rounded, and never -0. NaN if a value was, or if both infinities were among them.
  GEOARC_INLINE double total() const { return divided_by(1); }

  // Likewise rounded once, so a mean is finite even where the total is not. Requires count > 0.
  GEOARC_OUTLINE double divided_by(std::uint64_t count) const {
    if (words[kNan] != 0 || (words[kPlusInfinity] != 0 && words[kMinusInfinity] != 0)) {
      return same_bits<double>(kInfinityBits | kHiddenBit >> 1);
    }
    if (words[kPlusInfinity] != 0) return same_bits<double>(kInfinityBits);
    if (words[kMinusInfinity] != 0) return -same_bits<double>(kInfinityBits);
    ExactSum size = *this;
    size.carry();
    if (size.words[kDigits - 1] >= 0) return size.positive_quotient(count);
    for (int digit = 0; digit < kDigits; ++digit) size.words[digit] = -size.words[digit];
    size.carry();
    return 0.0 - size.positive_quotient(count);
  }

 private:
  static constexpr std::int64_t kDigitMask = (std::int64_t{1} << kDigitBits) - 1;
  static constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52;
  static constexpr std::uint64_t kInfinityBits = 0x7ff * kHiddenBit;

  template <class AddToWord>
  static GEOARC_INLINE void spread(double value, const AddToWord& add_to_word) {
    const auto pattern = same_bits<std::uint64_t>(value);
    const auto exponent = static_cast<int>(pattern >> 52 & 0x7ff);
    if (exponent == 0x7ff)
      return add_to_word(value > 0 ? kPlusInfinity : value < 0 ? kMinusInfinity : kNan, 1);
    const std::uint64_t mantissa = (pattern & (kHiddenBit - 1)) | (exponent > 0 ? kHiddenBit : 0);
    const int place = max(exponent - 1, 0);
    const int digit = place / kDigitBits;
    const int shift = place % kDigitBits;
    const std::int64_t sign = value < 0 ? -1 : 1;
    const auto upper = static_cast<std::int64_t>(mantissa >> (kDigitBits - shift));
    add_to_word(digit, sign * static_cast<std::int64_t>(mantissa << shift & kDigitMask));
    add_to_word(digit + 1, sign * (upper & kDigitMask));
    add_to_word(digit + 2, sign * (upper >> kDigitBits));
  }

  // Leaves every digit in [0, 2^30) but the last, which has the sign.
  GEOARC_INLINE void carry() {
    for (int digit = 0; digit + 1 < kDigits; ++digit) {
      words[digit + 1] += words[digit] >> kDigitBits;
      words[digit] &= kDigitMask;
    }
  }

  // Long division, until the quotient has 64 bits or reaches one digit below the least double.
  GEOARC_INLINE double positive_quotient(std::uint64_t divisor) const {
    int digit = kDigits;
    while (digit > 0 && words[digit - 1] == 0) --digit;
    __uint128_t quotient = 0;
    __uint128_t remainder = 0;
    while (digit >= 0 && quotient >> 64 == 0) {
      --digit;
      remainder = (remainder << kDigitBits) + static_cast<std::uint64_t>(digit >= 0 ? words[digit] : 0);
      const __uint128_t next = remainder / divisor;
      quotient = (quotient << kDigitBits) + next;
      remainder -= next * divisor;
    }
    bool has_more = remainder != 0;
    for (int lower = 0; lower < digit; ++lower) has_more = has_more || words[lower] != 0;
    return nearest_double(quotient << 1 | (has_more ? 1U : 0U), digit * kDigitBits - 1);
  }

  // Rounds units * 2^(place - 1074), ties to even. Requires that at least two bits are dropped.
  static GEOARC_INLINE double nearest_double(__uint128_t units, int place) {
    int dropped = max(-place, 2);
    while (units >> dropped >= 2 * kHiddenBit) ++dropped;
    const __uint128_t under_half = (__uint128_t{1} << (dropped - 1)) - 1;
    const auto mantissa =
        static_cast<std::uint64_t>((units + under_half + (units >> dropped & 1U)) >> dropped);
    // The hidden bit, and a carry out of it, add to the exponent.
    const auto exponent = static_cast<std::uint64_t>(min(place + dropped, 0x7ff));
    const std::uint64_t pattern = exponent * kHiddenBit + mantissa;
    return same_bits<double>(pattern < kInfinityBits ? pattern : kInfinityBits);
  }
};

// An exact sum in three doubles for each lane, which is enough while the values span some 100 bits or fewer.
template <class T>
struct ShortSum {
  T parts[3] = {T(0.0), T(0.0), T(0.0)};

  // Returns what did not fit, which the caller must add to an ExactSum unless it is 0.
  GEOARC_INLINE T add(const T& value) {
    const MaskOf<T> cannot_overflow = abs(value) < 0x1p960;  // False for NaN.
    T rest = select(cannot_overflow, value, T(0.0));
    for (T& part : parts) {
      const Dd<T> sum = two_sum(part, rest);
      part = sum.hi;
      rest = sum.lo;
    }
    return select(cannot_overflow, rest, value);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
