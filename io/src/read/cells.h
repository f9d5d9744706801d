// What the text of a cell means.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "geoarc/io/read.h"

namespace geoarc::io {

enum class Axis : std::uint8_t { kLongitude, kLatitude };

// The usual case of parse_number(), for inner loops.
inline bool parse_plain_number(std::string_view text, double& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// Correctly rounded. `decimal_mark` is '.' or ','; the other makes a cell unreadable, as it may group
// thousands.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

// A number, or degrees such as 12.5W, N 48.1 or 12°30'15"W, with a hemisphere that suits the axis.
std::optional<double> parse_coordinate(std::string_view cell, Axis axis, char decimal_mark = '.');

// Seconds since 1970 for a date with an optional time and zone (UTC without), or for a number if it has a
// unit.
std::optional<double> parse_time(std::string_view cell, std::optional<TimeUnit> unit,
                                 char decimal_mark = '.');

// Why parse_time() could not read a cell, and what to do.
std::string explain_time(std::string_view cell, char decimal_mark);

// The cells that mean "missing": empty ones, the usual words, and the user's own words and numbers.
class MissingValues {
 public:
  MissingValues(std::span<const std::string> nodata, char decimal_mark);

  bool has_number(double value) const;
  bool has(std::string_view cell) const;

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
  char decimal_mark_;
};

}  // namespace geoarc::io
