#include "engine/src/table/text.h"

#include <fmt/core.h>

#include <cmath>

namespace geoarc::io {
namespace {

std::size_t extension_dot(std::string_view path) {
  const std::size_t mark = path.find_last_of("./");
  return mark != std::string_view::npos && path[mark] == '.' ? mark : path.size();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      take_prefix(text, space);
      take_suffix(text, space);
    }
  }
  return text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMaxBytes = 80;
  std::size_t end = std::min(text.size(), kMaxBytes);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;  // Inside a UTF-8 character.
  std::string shown(text.substr(0, end));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' '; }, ' ');
  return "'" + shown + (end < text.size() ? "...'" : "'");
}

std::string for_shell(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '=' || c == ',';
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string quoted_list(std::span<const std::string> names) {
  constexpr std::size_t kMaxNames = 40;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), kMaxNames))) {
    if (!list.empty()) list += ", ";
    list += in_quotes(name);
  }
  if (names.size() > kMaxNames) list += " and " + std::to_string(names.size() - kMaxNames) + " more";
  return list;
}

std::string extension_of(std::string_view path) {
  return lower_case(path.substr(std::min(extension_dot(path) + 1, path.size())));
}

std::string without_extension(std::string_view path) {
  return std::string(path.substr(0, extension_dot(path)));
}

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string length_in_words(double length_m) {
  if (length_m >= 999'500)
    return grouped(static_cast<std::uint64_t>(std::min(length_m / 1000 + 0.5, 1e19))) + " km";
  return length_m >= 999.5 ? fmt::format("{:.3g} km", length_m / 1000) : fmt::format("{:.3g} m", length_m);
}

std::string area_in_words(double area_m2) {
  const bool is_large = area_m2 >= 999'999.5;
  const double amount = is_large ? area_m2 / 1e6 : area_m2;
  const bool is_whole = amount >= 999.5 && amount < 1e19;
  return (is_whole ? grouped(static_cast<std::uint64_t>(std::round(amount)))
                   : fmt::format("{:.3g}", amount)) +
         (is_large ? " km²" : " m²");
}

std::string cut_at_character(const std::string& text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0U) == 0x80U) --max_bytes;
  return text.substr(0, max_bytes);
}

}  // namespace geoarc::io
