// Small jobs on names and messages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace geoarc::io {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Removes `prefix` or `suffix` from `text`, and tells whether it was there.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// ASCII letters only, in any locale.
std::string lower_case(std::string_view text);

// Without white space at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);

// In quotes, cut short and without control characters, for a message.
std::string in_quotes(std::string_view text);

// One word for a shell: in quotes, if it needs them.
std::string for_shell(std::string_view text);

// "'a', 'b', 'c'", cut short.
std::string quoted_list(std::span<const std::string> names);

// "12,572"
std::string grouped(std::uint64_t number);

// "1 row" or "12,572 rows"
std::string counted(std::uint64_t number, std::string_view noun);

// "35 m", "1.23 km" or "40,075 km"
std::string length_in_words(double length_m);

// "35 m2" or "1,234 km2", with a raised 2.
std::string area_in_words(double area_m2);

// "shp" for "dir/ROADS.SHP".
std::string extension_of(std::string_view path);

// "dir/ROADS" for the same.
std::string without_extension(std::string_view path);

// At most max_bytes of UTF-8 text.
std::string cut_at_character(const std::string& text, std::size_t max_bytes);

}  // namespace geoarc::io
