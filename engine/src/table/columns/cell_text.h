// Numbers and times as text. Each function writes at most kMaxValueText bytes and returns their end.
#pragma once

#include <fmt/compile.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace geoarc::io {

inline constexpr std::size_t kMaxValueText = 32;

inline char* put_integer(char* out, std::int64_t value) {
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

// The shortest text that reads back as the same double: 24 bytes at most.
inline char* put_real(char* out, double value) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }

// The nearest. A product with 1e6 would be rounded twice.
inline std::int64_t to_microseconds(double seconds) {
  const double whole = std::floor(seconds);
  return static_cast<std::int64_t>(whole) * 1'000'000 + std::lround((seconds - whole) * 1e6);
}

// ISO 8601 in UTC, always with six decimals: readers such as pandas refuse a column that mixes forms.
char* put_time(char* out, double seconds_since_1970);

}  // namespace geoarc::io
