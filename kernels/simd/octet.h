// Eight numbers handled as one: a run's vertices, a node's children, or eight separate work items.
// On the CPU they fill one or more SIMD registers. On the GPU one thread holds all eight.
#pragma once

#include <utility>

#include "kernels/simd/register.h"

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define GEOARC_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define GEOARC_UNROLL
#else
#define GEOARC_UNROLL _Pragma("GCC unroll 8")
#endif

// The body of a function whose result is `expression` for each register r.
#define GEOARC_EACH_REGISTER(Result, expression)                                            \
  Result result;                                                                            \
  GEOARC_UNROLL for (int r = 0; r < Result::kRegisters; ++r) result.part[r] = (expression); \
  return result

namespace geoarc {
inline namespace GEOARC_TARGET {

// The outcome of comparing octets whose lanes have this many bytes.
template <int kBytes>
struct OctetMask {
  using Of = RegisterOf<std::conditional_t<kBytes == 8, double, float>>;
  static constexpr int kRegisters = 8 / Of::kWidth;
  decltype(is_less(typename Of::Type{}, typename Of::Type{})) part[kRegisters];

  friend GEOARC_INLINE OctetMask operator&(const OctetMask& a, const OctetMask& b) {
    GEOARC_EACH_REGISTER(OctetMask, a.part[r] & b.part[r]);
  }
  friend GEOARC_INLINE OctetMask operator|(const OctetMask& a, const OctetMask& b) {
    GEOARC_EACH_REGISTER(OctetMask, a.part[r] | b.part[r]);
  }
  friend GEOARC_INLINE OctetMask operator!(const OctetMask& a) {
    GEOARC_EACH_REGISTER(OctetMask, negated(a.part[r]));
  }
};

// Bit i is lane i.
template <int kBytes>
GEOARC_INLINE unsigned bits(const OctetMask<kBytes>& mask) {
  constexpr int kRegisters = OctetMask<kBytes>::kRegisters;
  unsigned all = 0;
  GEOARC_UNROLL for (int r = 0; r < kRegisters; ++r) all |= bits(mask.part[r]) << (r * 8 / kRegisters);
  return all;
}

template <class T>
struct alignas(kHasSimd ? 8 * sizeof(T) : 16) Octet {
  using Register = typename RegisterOf<T>::Type;
  using Mask = OctetMask<sizeof(T)>;
  static constexpr int kWidth = RegisterOf<T>::kWidth;
  static constexpr int kRegisters = 8 / kWidth;
  Register part[kRegisters];

  Octet() = default;
  GEOARC_INLINE Octet(T value) {  // Implicit, so that formulas can mix octets and constants.
    GEOARC_UNROLL for (int r = 0; r < kRegisters; ++r) part[r] = value - Register{};
  }

  GEOARC_INLINE T operator[](int index) const {
    if constexpr (kHasSimd) {
      return part[index / kWidth][index % kWidth];
    } else {
      return part[index];
    }
  }

  // Writes that lane's bytes alone, so threads may fill different lanes of one octet.
  GEOARC_INLINE void set(int index, T value) { reinterpret_cast<T*>(part)[index] = value; }

  // Lane i is value_of(i).
  template <class F>
  static GEOARC_INLINE Octet from(const F& value_of) {
    GEOARC_EACH_REGISTER(Octet, fill(value_of, r * kWidth, std::make_integer_sequence<int, kWidth>()));
  }

#define GEOARC_OCTET_OPERATOR(Result, op, expression)                       \
  friend GEOARC_INLINE Result operator op(const Octet& a, const Octet& b) { \
    GEOARC_EACH_REGISTER(Result, expression);                               \
  }
  GEOARC_OCTET_OPERATOR(Octet, +, a.part[r] + b.part[r])
  GEOARC_OCTET_OPERATOR(Octet, -, a.part[r] - b.part[r])
  GEOARC_OCTET_OPERATOR(Octet, *, a.part[r] * b.part[r])
  GEOARC_OCTET_OPERATOR(Octet, /, a.part[r] / b.part[r])
  GEOARC_OCTET_OPERATOR(Mask, <, is_less(a.part[r], b.part[r]))
  GEOARC_OCTET_OPERATOR(Mask, >, is_less(b.part[r], a.part[r]))
  GEOARC_OCTET_OPERATOR(Mask, <=, is_at_most(a.part[r], b.part[r]))
  GEOARC_OCTET_OPERATOR(Mask, >=, is_at_most(b.part[r], a.part[r]))
  GEOARC_OCTET_OPERATOR(Mask, ==, is_equal(a.part[r], b.part[r]))
  GEOARC_OCTET_OPERATOR(Mask, !=, negated(is_equal(a.part[r], b.part[r])))
#undef GEOARC_OCTET_OPERATOR

  friend GEOARC_INLINE Octet operator-(const Octet& a) { GEOARC_EACH_REGISTER(Octet, -a.part[r]); }
  friend GEOARC_INLINE Octet abs(const Octet& a) { GEOARC_EACH_REGISTER(Octet, abs(a.part[r])); }
  friend GEOARC_INLINE Octet sqrt(const Octet& a) { GEOARC_EACH_REGISTER(Octet, sqrt(a.part[r])); }
  friend GEOARC_INLINE Octet min(const Octet& a, const Octet& b) {
    GEOARC_EACH_REGISTER(Octet, lesser(a.part[r], b.part[r]));
  }
  friend GEOARC_INLINE Octet max(const Octet& a, const Octet& b) {
    GEOARC_EACH_REGISTER(Octet, greater(a.part[r], b.part[r]));
  }
  friend GEOARC_INLINE Octet fma(const Octet& a, const Octet& b, const Octet& c) {
    GEOARC_EACH_REGISTER(Octet, fma(a.part[r], b.part[r], c.part[r]));
  }
  friend GEOARC_INLINE Octet mul_add(const Octet& a, const Octet& b, const Octet& c) {
    GEOARC_EACH_REGISTER(Octet, mul_add(a.part[r], b.part[r], c.part[r]));
  }
  friend GEOARC_INLINE Octet select(const Mask& condition, const Octet& if_true, const Octet& if_false) {
    GEOARC_EACH_REGISTER(Octet, blend(condition.part[r], if_true.part[r], if_false.part[r]));
  }

 private:
  template <class F, int... kIndex>
  static GEOARC_INLINE Register fill(const F& value_of, int first, std::integer_sequence<int, kIndex...>) {
    return Register{value_of(first + kIndex)...};
  }
};

template <class T>
GEOARC_INLINE T lane(const Octet<T>& values, int index) {
  return values[index];
}

// Lane by lane as static_cast does.
template <class To, class From>
GEOARC_INLINE Octet<To> convert(const Octet<From>& from) {
  Octet<To> to;
#if GEOARC_REGISTER_BYTES > 0
  using Source [[gnu::vector_size(sizeof from)]] = From;
  using Result [[gnu::vector_size(sizeof to)]] = To;
  Source source;
  std::memcpy(&source, &from, sizeof from);
  const Result result = __builtin_convertvector(source, Result);
  std::memcpy(to.part, &result, sizeof to);
#else
  GEOARC_UNROLL for (int i = 0; i < 8; ++i) to.part[i] = static_cast<To>(from.part[i]);
#endif
  return to;
}

template <class To, Number From>
GEOARC_INLINE To convert(From from) {
  return static_cast<To>(from);
}

// Lane i takes lane i + 1; the last stays.
template <class T>
GEOARC_INLINE Octet<T> next_lanes(const Octet<T>& values) {
  return Octet<T>::from([&](int i) { return values[i < 7 ? i + 1 : 7]; });
}

template <int kDistance, class T>
GEOARC_INLINE Octet<T> swap_lanes(const Octet<T>& values) {
  return Octet<T>::from([&](int i) { return values[i ^ kDistance]; });
}

template <class T>
GEOARC_INLINE T least(Octet<T> values) {
  values = min(values, swap_lanes<4>(values));
  values = min(values, swap_lanes<2>(values));
  return min(values, swap_lanes<1>(values))[0];
}

template <class T>
GEOARC_INLINE T greatest(Octet<T> values) {
  values = max(values, swap_lanes<4>(values));
  values = max(values, swap_lanes<2>(values));
  return max(values, swap_lanes<1>(values))[0];
}

GEOARC_INLINE void load_pairs(const double* const* at, Octet<double>& first, Octet<double>& second) {
  GEOARC_UNROLL for (int r = 0; r < Octet<double>::kRegisters; ++r) {
    load_pairs(at + r * Octet<double>::kWidth, first.part[r], second.part[r]);
  }
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
