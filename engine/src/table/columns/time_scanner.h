// The usual ways to write a date, a time of day and a zone.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/src/table/columns/times.h"
#include "engine/src/table/text.h"

namespace geoarc::io {

// Nothing if there is no such day.
inline std::optional<double> midnight_s(int year, int month, int day) {
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return 86400.0 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

inline std::size_t count_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

// Takes the pieces of a time from the front of a text. After a piece that is not there, it never finishes.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : text_(text) {}

  bool finished() const { return !failed_ && text_.empty(); }

  ParsedTime take_date() {
    const std::size_t digits = count_digits(text_);
    const char mark = digits < text_.size() ? text_[digits] : '\0';
    if (digits == 4 && (mark == '-' || mark == '/' || mark == '.') && count_digits(text_.substr(5)) > 0)
      return date({number(4, 4), number_after(mark, 1, 2), number_after(mark, 1, 2)});
    if (digits == 8 || digits == 12 || digits == 14) return take_digits_of_date();
    if (digits == 0) return take_date_after_word();
    if (digits == 4) return date({number(4, 4), month_name_after(mark), number_after(mark, 1, 2)});
    const int first = number(1, 2);
    if (text_.size() > 1 && is_letter(text_[1])) {
      const int month = month_name_after(mark);
      return date({number_after(mark, 4, 4), month, first});
    }
    const int second = number_after(mark, 1, 2);
    const int year = number_after(mark, 4, 4);
    failed_ |= mark != '.' && mark != '/' && mark != '-';
    // Nobody writes the month first with dots.
    return mark == '.' || first == second ? date({year, second, first})
                                          : date_in_either_order(year, first, second);
  }

  // The time of day, less the zone.
  double take_clock_s() {
    const double local_s = take_time_of_day_s();
    return local_s - take_zone_s();
  }

  double take_fraction() {
    const std::size_t digits = count_digits(text_);
    const std::size_t used = std::min<std::size_t>(digits, 9);
    double scale = 1;
    for (std::size_t i = 0; i < used; ++i) scale *= 10;
    const int numerator = number(1, used);
    text_.remove_prefix(digits - used);
    return numerator / scale;
  }

 private:
  struct Date {
    int year, month, day;
  };

  bool take(char c) {
    if (!text_.starts_with(c)) return false;
    text_.remove_prefix(1);
    return true;
  }

  // Newer versions of Unicode's locales put a narrow space before AM and PM.
  bool take_spaces() {
    if (text_.empty() || (text_[0] != ' ' && text_[0] != '\xe2')) return false;
    const std::size_t before = text_.size();
    while (take(' ') || take_prefix(text_, "\u202f")) continue;
    return text_.size() < before;
  }

  // In lower case.
  std::string take_word() {
    const std::string_view word(text_.begin(), std::ranges::find_if_not(text_, is_letter));
    text_.remove_prefix(word.size());
    return lower_case(word);
  }

  int number(std::size_t fewest_digits, std::size_t most_digits) {
    int value = 0;
    std::size_t used = 0;
    for (; used < most_digits && used < text_.size() && is_digit(text_[used]); ++used) {
      value = value * 10 + (text_[used] - '0');
    }
    failed_ |= used < fewest_digits;
    text_.remove_prefix(used);
    return value;
  }

  int number_after(char mark, std::size_t fewest_digits, std::size_t most_digits) {
    failed_ |= !take(mark);
    return number(fewest_digits, most_digits);
  }

  // 0 if it is none.
  static int month_named(std::string_view word) {
    constexpr std::array<std::string_view, 12> kMonths = {"jan", "feb", "mar", "apr", "may", "jun",
                                                          "jul", "aug", "sep", "oct", "nov", "dec"};
    const auto* month = std::ranges::find(kMonths, word.substr(0, 3));
    return month == kMonths.end() ? 0 : static_cast<int>(month - kMonths.begin()) + 1;
  }

  int month_name_after(char mark) { return take(mark) ? month_named(take_word()) : 0; }

  ParsedTime date(const Date& date) {
    const std::optional<double> time_s = midnight_s(date.year, date.month, date.day);
    failed_ |= !time_s;
    return {time_s.value_or(0)};
  }

  ParsedTime date_in_either_order(int year, int first, int second) {
    if (second > 12) return {date({year, first, second}).time_s, CellOrder::kSwapped};
    if (first > 12) return {date({year, second, first}).time_s, CellOrder::kUsual};
    return {date({year, second, first}).time_s, CellOrder::kOpen, date({year, first, second}).time_s};
  }

  // Digits alone could also be a count, so they must give a likely year.
  ParsedTime take_digits_of_date() {
    const bool is_number = count_digits(text_) == text_.size();
    const Date digits{number(4, 4), number(2, 2), number(2, 2)};
    failed_ |= is_number && (digits.year < 1800 || digits.year >= 2100);
    is_clock_joined_ = count_digits(text_) > 0;
    return date(digits);
  }

  // "January 31, 2024", or any date after the day of the week.
  ParsedTime take_date_after_word() {
    const std::string word = take_word();
    if (!take(',')) take('.');
    take_spaces();
    const bool is_weekday = is_one_of(word.substr(0, 3), {"mon", "tue", "wed", "thu", "fri", "sat", "sun"});
    if (is_weekday && !std::exchange(has_weekday_, true)) {
      const ParsedTime rest = take_date();
      failed_ |= rest.order == CellOrder::kOpen;  // The formats that would be offered have no weekday.
      return rest;
    }
    const int day = number(1, 2);
    take(',');
    return date({number_after(' ', 4, 4), month_named(word), day});
  }

  double take_time_of_day_s() {
    if (!is_clock_joined_ && !take('T') && !take('t')) {
      const bool has_comma = take(',');
      if (!take_spaces() && !has_comma) return 0;
    }
    int hour = number(1, 2);
    take(':');
    const int minute = number(2, 2);
    const int second = take(':') || count_digits(text_) > 0 ? number(2, 2) : -1;
    const double fraction = second >= 0 && (take('.') || take(',')) ? take_fraction() : 0;
    take_spaces();
    if (text_.size() >= 2 && (text_[1] == 'M' || text_[1] == 'm') && !text_.starts_with("GM") &&
        !text_.starts_with("gm")) {
      const std::string half = take_word();
      failed_ |= (half != "am" && half != "pm") || hour > 12;
      hour = hour % 12 + (half == "pm" ? 12 : 0);
    }
    const int whole = hour * 3600 + minute * 60 + std::max(second, 0);
    failed_ |= minute > 59 || second > 60 || whole > 86400;
    return whole + fraction;
  }

  // A name such as EST or IST is several zones. After an offset, as in "+0100 CET", it adds nothing.
  double take_zone_s() {
    if (text_.empty() || take('Z')) return 0;
    take_spaces();
    failed_ |= !is_one_of(take_word(), {"", "z", "utc", "gmt"});
    if (text_.empty()) return 0;
    const bool west = take('-');
    failed_ |= !west && !take('+');
    const int hours = number(2, 2);
    const int minutes = take(':') || count_digits(text_) > 0 ? number(2, 2) : 0;
    failed_ |= hours > 14 || minutes > 59;
    if (take_spaces()) failed_ |= is_one_of(take_word(), {"am", "pm"});
    return (west ? -60 : 60) * (hours * 60 + minutes);
  }

  std::string_view text_;
  bool failed_ = false;
  bool has_weekday_ = false;
  bool is_clock_joined_ = false;  // It follows the date without a mark.
};

}  // namespace geoarc::io
