// Numbers and times as text. Each function writes at most kMaxValueText bytes and returns their end.
#pragma once

#include <fmt/compile.h>

#include <cstddef>
#include <cstdint>

namespace geoarc::io {

inline constexpr std::size_t kMaxValueText = 32;

inline char* put_integer(char* out, std::int64_t value) {
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

// The shortest text that reads back as the same double: 24 bytes at most.
inline char* put_real(char* out, double value) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }

// ISO 8601 in UTC, with as many decimals as the nearest microsecond needs.
char* put_time(char* out, double seconds_since_1970);

}  // namespace geoarc::io
