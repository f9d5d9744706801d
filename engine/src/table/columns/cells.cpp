#include "engine/src/table/columns/cells.h"

#include <cmath>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// +1 or -1, or 0 if there is none.
int take_sign(std::string_view& text) {
  if (take_prefix(text, "-") || take_prefix(text, "\u2212")) return -1;
  return take_prefix(text, "+") ? 1 : 0;
}

int take_hemisphere(std::string_view& text, Axis axis) {
  const auto take = [&](std::string_view letter) {
    return take_suffix(text, letter) || take_prefix(text, letter);
  };
  if (take(axis == Axis::kLongitude ? "e" : "n")) return 1;
  return take(axis == Axis::kLongitude ? "w" : "s") ? -1 : 0;
}

// Removes the mark that follows degrees (0), minutes (1) or seconds (2).
bool take_mark(std::string_view& text, int position) {
  const auto take_any = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return take_prefix(text, mark); });
  };
  if (position == 0) return take_any({"\u00b0", "\u00ba", "d", ":"});
  if (position == 1) return take_any({"'", "\u2032", "\u2019", ":"});
  return take_any({"\"", "''", "\u2033", "\u201d"});
}

std::optional<double> parse_sexagesimal(std::string_view text, char decimal_mark) {
  double total = 0;  // In the unit of the last component, so that only one division rounds.
  double per_degree = 1;
  for (int position = 0; position < 3; ++position) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
    const std::optional<double> value = parse_number(digits, decimal_mark);
    if (!value || (position > 0 && *value >= 60)) break;
    total = total * 60 + *value;
    text.remove_prefix(digits.size());
    const bool separated = take_mark(text, position) || text.starts_with(' ');
    text = trimmed(text);
    if (text.empty()) return total / per_degree;
    if (!separated || *value != std::floor(*value)) break;
    per_degree *= 60;
  }
  return std::nullopt;
}

// Between the halves is a semicolon, or else a comma, or else spaces.
std::optional<std::pair<std::string_view, std::string_view>> split_position(std::string_view text) {
  if ((text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']')))
    text = trimmed(text.substr(1, text.size() - 2));
  for (const char separator : {';', ',', ' '}) {
    const std::size_t at = text.find(separator);
    if (at != std::string_view::npos) return std::pair(text.substr(0, at), text.substr(at + 1));
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  double value = 0;
  if (decimal_mark == '.' && parse_plain_number(cell, value)) return value;
  cell = trimmed(cell);
  const int sign = take_sign(cell);
  if (cell.starts_with('-') || (decimal_mark != '.' && cell.find('.') != std::string_view::npos)) {
    return std::nullopt;
  }
  std::string digits(cell);
  std::ranges::replace(digits, decimal_mark, '.');
  if (!parse_plain_number(digits, value)) return std::nullopt;
  return sign < 0 ? -value : value;
}

std::optional<double> parse_coordinate(std::string_view cell, Axis axis, char decimal_mark) {
  if (const std::optional<double> value = parse_number(cell, decimal_mark)) return value;
  const std::string lower = lower_case(trimmed(cell));
  std::string_view text = lower;
  const int hemisphere = take_hemisphere(text, axis);
  text = trimmed(text);
  const int sign = take_sign(text);
  // "1 234" may be a grouped number, and -12W says its sign twice.
  const bool unmarked = hemisphere == 0 && text.find_first_not_of("0123456789., ") == std::string_view::npos;
  if (unmarked || (hemisphere != 0 && sign != 0)) return std::nullopt;
  const std::optional<double> degrees = parse_sexagesimal(text, decimal_mark);
  return degrees && hemisphere + sign < 0 ? -*degrees : degrees;
}

bool has_hemisphere(std::string_view cell, Axis axis) {
  const std::string lower = lower_case(trimmed(cell));
  std::string_view text = lower;
  return take_hemisphere(text, axis) != 0;
}

std::optional<ParsedPosition> parse_position(std::string_view cell) {
  const auto halves = split_position(trimmed(cell));
  if (!halves) return std::nullopt;
  const char mark =
      cell.find(';') != std::string_view::npos && cell.find(',') != std::string_view::npos ? ',' : '.';
  for (const bool is_swapped : {false, true}) {
    const Axis first_axis = is_swapped ? Axis::kLongitude : Axis::kLatitude;
    const Axis second_axis = is_swapped ? Axis::kLatitude : Axis::kLongitude;
    const std::optional<double> first = parse_coordinate(halves->first, first_axis, mark);
    const std::optional<double> second = parse_coordinate(halves->second, second_axis, mark);
    if (!first || !second) continue;
    if (has_hemisphere(halves->first, first_axis) || has_hemisphere(halves->second, second_axis))
      return ParsedPosition{*first, *second, is_swapped ? CellOrder::kSwapped : CellOrder::kUsual};
    const auto is_longitude = [](double own, double other) {
      return std::abs(own) > 90 && std::abs(own) <= 360 && std::abs(other) <= 90;
    };
    return ParsedPosition{*first, *second,
                          is_longitude(*second, *first)   ? CellOrder::kUsual
                          : is_longitude(*first, *second) ? CellOrder::kSwapped
                                                          : CellOrder::kOpen};
  }
  return std::nullopt;
}

double as_typed(double stored, std::span<const double> typed) {
  const auto found =
      std::ranges::find(typed, stored, [](double number) -> double { return static_cast<float>(number); });
  return found == typed.end() ? stored : *found;
}

MissingValues::MissingValues(std::span<const std::string> nodata, char decimal_mark)
    : words_{"", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}, decimal_mark_(decimal_mark) {
  for (const std::string& word : nodata) {
    words_.push_back(lower_case(trimmed(word)));
    if (const std::optional<double> number = parse_number(word)) numbers_.push_back(*number);
  }
}

bool MissingValues::has_number(double value) const {
  return std::isnan(value) || std::ranges::find(numbers_, value) != numbers_.end();
}

bool MissingValues::has(std::string_view cell) const {
  const std::optional<double> number = parse_number(cell, decimal_mark_);
  if (number && has_number(*number)) return true;
  return std::ranges::find(words_, lower_case(trimmed(cell))) != words_.end();
}

}  // namespace geoarc::io
