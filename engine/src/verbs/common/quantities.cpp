#include "engine/src/verbs/common/quantities.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <span>
#include <string_view>

#include "geoarc/error.h"

namespace geoarc::verbs {
namespace {

struct Unit {
  std::string_view name;
  double times = 1;
  double per = 1;  // Dividing gives the double nearest to 0.003 for 3mm; multiplying by 0.001 may not.
};

constexpr Unit kNoUnit[] = {{""}};
constexpr Unit kLengthUnits[] = {{""},
                                 {"m"},
                                 {"km", 1000},
                                 {"cm", 1, 100},
                                 {"mm", 1, 1000},
                                 {"nmi", 1852},
                                 {"NM", 1852},  // But "nm" is also the nanometre.
                                 {"mi", 1609344, 1000},
                                 {"ft", 3048, 10000}};
constexpr Unit kDurationUnits[] = {{""}, {"s"}, {"ms", 1, 1000}, {"min", 60}, {"h", 3600}, {"d", 86400}};
constexpr Unit kSizeUnits[] = {{"B"},          {"K", 0x1p10},   {"KB", 0x1p10},  {"KIB", 0x1p10},
                               {"M", 0x1p20},  {"MB", 0x1p20},  {"MIB", 0x1p20}, {"G", 0x1p30},
                               {"GB", 0x1p30}, {"GIB", 0x1p30}, {"T", 0x1p40},   {"TB", 0x1p40},
                               {"TIB", 0x1p40}};

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = text.find(separator, begin);
    items.emplace_back(trim(text.substr(begin, end - begin)));
  }
  return items;
}

double parse_quantity(const std::string& text, std::span<const Unit> units, std::string_view expected,
                      bool in_any_case = false) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string name(trim(end));
  if (in_any_case)
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  const auto unit = std::ranges::find(units, name, &Unit::name);
  if (error != std::errc() || unit == units.end() || !std::isfinite(number * unit->times)) {
    throw UsageError(fmt::format("'{}' is not {}", text, expected));
  }
  return number * unit->times / unit->per;
}

double non_negative(double value, const std::string& text) {
  if (value < 0) throw UsageError(fmt::format("'{}' is negative", text));
  return value;
}

double positive(double value, const std::string& text) {
  if (value <= 0) throw UsageError(fmt::format("'{}' is not above 0", text));
  return value;
}

}  // namespace

double parse_number(const std::string& text) { return parse_quantity(text, kNoUnit, "a number"); }
double parse_non_negative(const std::string& text) { return non_negative(parse_number(text), text); }
double parse_positive(const std::string& text) { return positive(parse_number(text), text); }

std::uint64_t parse_count(const std::string& text) {
  const double count = parse_positive(text);
  if (count != std::floor(count) || count > 0x1p53)
    throw UsageError(fmt::format("'{}' is not a whole number", text));
  return static_cast<std::uint64_t>(count);
}

double parse_length_m(const std::string& text) {
  const char* expected = "a length: a number of metres, or one with mm, cm, m, km, ft, mi, nmi or NM";
  return non_negative(parse_quantity(text, kLengthUnits, expected), text);
}

double parse_positive_length_m(const std::string& text) { return positive(parse_length_m(text), text); }

double parse_duration_s(const std::string& text) {
  const char* expected = "a duration: a number of seconds, or one with ms, s, min, h or d";
  return non_negative(parse_quantity(text, kDurationUnits, expected), text);
}

double parse_max_dt_s(const std::string& text) { return text == "any" ? HUGE_VAL : parse_duration_s(text); }

// A bare number is refused, since other programs take it for bytes, kilobytes or megabytes.
Ellipsoid parse_ellipsoid(const std::string& text) {
  if (text == "WGS84" || text == "wgs84") return kWgs84;
  if (text == "GRS80" || text == "grs80") return kGrs80;
  const std::vector<std::string> items = parse_list(text);
  if (items.size() != 2)
    throw UsageError(fmt::format(
        "'{}' is not WGS84, GRS80, or a radius and an inverse flattening, such as 6378388,297", text));
  const double inverse = parse_number(items[1].starts_with("1/") ? items[1].substr(2) : items[1]);
  if (inverse != 0 && std::abs(inverse) < 1 / kMaxFlattening)
    throw UsageError(
        fmt::format("'{}' is too flat. The second number is the inverse flattening, such as 298.257, and "
                    "geodesics are accurate only if that is at least {} in size",
                    text, 1 / kMaxFlattening));
  return {parse_positive_length_m(items[0]), inverse == 0 ? 0 : 1 / inverse};
}

std::size_t parse_size_bytes(const std::string& text) {
  constexpr double kMostBytes = 0x1p62;
  const char* expected = "a size: a number with K, M, G or T, such as 512M";
  const double bytes = positive(parse_quantity(text, kSizeUnits, expected, true), text);
  return static_cast<std::size_t>(std::min(std::ceil(bytes), kMostBytes));
}

int parse_choice(const std::string& text, const std::string& words) {
  const std::vector<std::string> choices = split(words, '|');
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) throw UsageError(fmt::format("'{}' is not one of {}", text, words));
  return static_cast<int>(found - choices.begin());
}

std::vector<std::string> parse_list(const std::string& text) {
  std::vector<std::string> items = split(text, ',');
  if (std::ranges::any_of(items, &std::string::empty)) {
    throw UsageError(fmt::format("'{}' has an empty item", text));
  }
  return items;
}

std::string parse_assignment(const std::string& text) {
  if (text.find('=') == std::string::npos) throw UsageError(fmt::format("'{}' is not NAME=VALUE", text));
  return text;
}

}  // namespace geoarc::verbs
