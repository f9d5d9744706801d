// What the text of a cell means.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/cell_order.h"
#include "geoarc/geometry.h"

namespace geoarc::io {

enum class Axis : std::uint8_t { kLongitude, kLatitude };

// The usual case of parse_number(), for inner loops.
inline bool parse_plain_number(std::string_view text, double& value) {
  // Up to 15 digits and their power of ten are exact as doubles, so that one division rounds correctly. That
  // takes a third of the library's time.
  static constexpr double kPowers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (!digits.empty() && digits.size() < std::size(kPowers)) {
    std::int64_t whole = 0;
    std::size_t next = 0;
    const auto read_digits = [&] {
      const std::size_t first = next;
      for (; next < digits.size() && digits[next] >= '0' && digits[next] <= '9'; ++next)
        whole = 10 * whole + (digits[next] - '0');
      return next - first;
    };
    const bool has_digits = read_digits() > 0;
    const std::size_t decimals = digits.substr(next).starts_with('.') ? (++next, read_digits()) : 0;
    value = std::copysign(static_cast<double>(whole) / kPowers[decimals],
                          digits.size() < text.size() ? -1.0 : 1.0);
    if (has_digits && next == digits.size()) return true;
  }
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// A whole number that would be written back as it is, so neither 007 nor +7.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_padded = text.starts_with("-0") || (text.starts_with('0') && text.size() > 1);
  return error == std::errc() && end == text.data() + text.size() && !is_padded ? std::optional(value)
                                                                                : std::nullopt;
}

// Correctly rounded. `decimal_mark` is '.' or ','; the other makes a cell unreadable, as it may group
// thousands.
std::optional<double> parse_number(std::string_view cell, char decimal_mark = '.');

// A number, or degrees such as 12.5W, N 48.1 or 12°30'15"W, with a hemisphere that suits the axis.
std::optional<double> parse_coordinate(std::string_view cell, Axis axis, char decimal_mark = '.');

// Whether such a cell has a hemisphere.
bool has_hemisphere(std::string_view cell, Axis axis);

// Both coordinates in one cell, such as "48.1,11.5", "(48.1 11.5)" or "48.1N 11.5E".
struct ParsedPosition {
  double first = 0, second = 0;
  CellOrder order = CellOrder::kOpen;  // A hemisphere tells it, and so does a value past 90.
};
std::optional<ParsedPosition> parse_position(std::string_view cell);

// What AIS sends when it has no position.
inline constexpr LonLat kAisNoPosition = {181, 91};

// For a value that was stored as a 32-bit float: the first of `typed` that would be stored as it, or else
// itself.
double as_typed(double stored, std::span<const double> typed);

// The cells that mean "missing": empty ones, the usual words, and the user's own words and numbers.
class MissingValues {
 public:
  MissingValues(std::span<const std::string> nodata, char decimal_mark);

  std::span<const double> numbers() const { return numbers_; }
  bool has_number(double value) const;
  bool has(std::string_view cell) const;

 private:
  std::vector<std::string> words_;
  std::vector<double> numbers_;
  char decimal_mark_;
};

}  // namespace geoarc::io
