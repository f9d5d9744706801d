#include <array>
#include <chrono>
#include <cmath>

#include "read/cells.h"
#include "text.h"

namespace geoarc::io {
namespace {

// Takes the pieces of a time from the front of a text. After a piece that is not there, it never finishes.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : text_(text) {}

  bool finished() const { return !failed_ && text_.empty(); }

  double take_date_s() {
    const std::size_t digits = leading_digits();
    const char mark = digits < text_.size() ? text_[digits] : '\0';
    if (digits == 8 && mark == 'T') return to_seconds({number(4, 4), number(2, 2), number(2, 2)});
    if (digits == 4 && (mark == '-' || mark == '/' || mark == '.')) {
      return to_seconds({number(4, 4), number_after(mark, 1, 2), number_after(mark, 1, 2)});
    }
    const int day = number(1, 2);
    const int month = mark == '.' ? number_after(mark, 1, 2) : month_name_after(mark);
    return to_seconds({number_after(mark, 4, 4), month, day});
  }

  double take_time_of_day_s() {
    if (!take('T') && !take(' ')) return 0;
    const int hour = number(1, 2);
    take(':');
    const int minute = number(2, 2);
    const int second = take(':') || leading_digits() > 0 ? number(2, 2) : -1;
    const double fraction = second >= 0 && (take('.') || take(',')) ? take_fraction() : 0;
    const int whole = hour * 3600 + minute * 60 + std::max(second, 0);
    failed_ |= minute > 59 || second > 60 || whole > 86400;
    return whole + fraction;
  }

  double take_zone_s() {
    take(' ');
    if (take('Z') || take_prefix(text_, "UTC") || take_prefix(text_, "GMT") || text_.empty()) return 0;
    const bool west = take('-');
    failed_ |= !west && !take('+');
    const int hours = number(2, 2);
    const int minutes = take(':') || leading_digits() > 0 ? number(2, 2) : 0;
    failed_ |= hours > 14 || minutes > 59;
    return (west ? -60 : 60) * (hours * 60 + minutes);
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

  std::size_t leading_digits() const {
    return static_cast<std::size_t>(std::ranges::find_if_not(text_, is_digit) - text_.begin());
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

  // 0 if there is none.
  int month_name_after(char mark) {
    constexpr std::array<std::string_view, 12> kMonths = {"jan", "feb", "mar", "apr", "may", "jun",
                                                          "jul", "aug", "sep", "oct", "nov", "dec"};
    if (!take(mark)) return 0;
    const auto* month = std::ranges::find(kMonths, lower_case(text_.substr(0, 3)));
    while (!text_.empty() && is_letter(text_.front())) text_.remove_prefix(1);
    return month == kMonths.end() ? 0 : static_cast<int>(month - kMonths.begin()) + 1;
  }

  double take_fraction() {
    const std::size_t digits = leading_digits();
    const std::size_t used = std::min<std::size_t>(digits, 9);
    double scale = 1;
    for (std::size_t i = 0; i < used; ++i) scale *= 10;
    const int numerator = number(1, used);
    text_.remove_prefix(digits - used);
    return numerator / scale;
  }

  double to_seconds(const Date& date) {
    const auto day = std::chrono::year(date.year) / date.month / date.day;
    failed_ |= !day.ok();
    return failed_ ? 0 : 86400.0 * static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count());
  }

  std::string_view text_;
  bool failed_ = false;
};

double in_seconds(double count, TimeUnit unit) {
  switch (unit) {
    case TimeUnit::kNanoseconds: return count / 1e9;
    case TimeUnit::kMicroseconds: return count / 1e6;
    case TimeUnit::kMilliseconds: return count / 1e3;
    case TimeUnit::kSeconds: return count;
    case TimeUnit::kMinutes: return count * 60;
    case TimeUnit::kHours: return count * 3600;
    case TimeUnit::kDays: return count * 86400;
  }
  return count;
}

// Years 0 to 9999, which ISO 8601 can write.
constexpr double kFirstTimeS = -62167219200;
constexpr double kLastTimeS = 253402300800;

}  // namespace

std::optional<double> parse_time(std::string_view cell, std::optional<TimeUnit> unit, char decimal_mark) {
  if (unit) {
    if (const std::optional<double> count = parse_number(cell, decimal_mark)) {
      const double time_s = in_seconds(*count, *unit);
      return time_s >= kFirstTimeS && time_s < kLastTimeS ? std::optional(time_s) : std::nullopt;
    }
  }
  TimeScanner scanner(trimmed(cell));
  const double date_s = scanner.take_date_s();
  const double time_of_day_s = scanner.take_time_of_day_s();
  const double zone_s = scanner.take_zone_s();
  if (!scanner.finished()) return std::nullopt;
  return date_s - zone_s + time_of_day_s;
}

std::string explain_time(std::string_view cell, char decimal_mark) {
  cell = trimmed(cell);
  if (cell.empty()) return "the time is missing";
  const std::string subject = "the time " + in_quotes(cell);
  if (parse_number(cell, decimal_mark)) {
    return subject + " is a number: give --time-unit the unit in which it counts from 1970";
  }
  const std::size_t mark = cell.find_first_of("/-");
  const bool year_last = mark <= 2 && mark + 1 < cell.size() && is_digit(cell[mark + 1]);
  return subject +
         (year_last ? " is in an ambiguous form, with either day or month first" : " is unreadable") +
         ": write it as in 2024-01-31T12:00:00Z";
}

}  // namespace geoarc::io
