#include "engine/src/table/columns/times.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/columns/time_scanner.h"
#include "engine/src/table/text.h"
#include "geoarc/error.h"

namespace geoarc::io {
namespace {

// Years 0 to 9999, which ISO 8601 can write.
constexpr double kFirstTimeS = -62167219200;
constexpr double kLastTimeS = 253402300800;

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

// The letters after each %, without flags and widths.
std::string directives_of(std::string_view format) {
  std::string letters;
  for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("_-^#0123456789EO", at + 1);
    if (at == std::string_view::npos) break;
    letters += format[at];
  }
  return letters;
}

// strptime() knows no %f. This takes its digits out of the text, and it out of the format.
std::optional<double> cut_fraction(std::string& text, std::string& format) {
  const std::size_t at = format.find("%f");
  if (at == std::string::npos) return 0;
  std::tm fields{};
  const char* digits = strptime(text.c_str(), format.substr(0, at).c_str(), &fields);
  if (digits == nullptr || !is_digit(*digits)) return std::nullopt;
  const double fraction = TimeScanner(digits).take_fraction();
  text.erase(static_cast<std::size_t>(digits - text.c_str()), count_digits(digits));
  format.erase(at, 2);
  return fraction;
}

// A format that has no hour is for the date, and any usual time of day and zone may follow.
std::optional<double> parse_with_format(std::string_view cell, std::string format) {
  constexpr int kNoHour = -1;
  std::string text(cell);
  const std::optional<double> fraction = cut_fraction(text, format);
  std::tm fields{};
  fields.tm_mday = 1;
  fields.tm_hour = kNoHour;
  const char* rest = fraction ? strptime(text.c_str(), format.c_str(), &fields) : nullptr;
  // %Y also takes the 18 of 08/02/18.
  const int year = fields.tm_year + 1900;
  if (rest == nullptr || year < 100 || year > 9999 || fields.tm_mday > 31) return std::nullopt;
  const std::optional<double> date_s = midnight_s(year, fields.tm_mon + 1, fields.tm_mday);
  TimeScanner scanner(std::string_view(text).substr(static_cast<std::size_t>(rest - text.c_str())));
  const double clock_s = fields.tm_hour == kNoHour
                             ? scanner.take_clock_s()
                             : fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec + *fraction;
  if (!date_s || !scanner.finished()) return std::nullopt;
  return *date_s - static_cast<double>(fields.tm_gmtoff) + clock_s;
}

bool is_iso_8601(std::string_view text) { return text.size() > 10 && text[4] == '-' && text[10] == 'T'; }

std::string in_words(double time_s) {
  const auto time = static_cast<std::time_t>(time_s);
  std::tm fields{};
  gmtime_r(&time, &fields);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}", fields.tm_year + 1900, fields.tm_mon + 1,
                     fields.tm_mday, fields.tm_hour, fields.tm_min);
}

// Each fix comes with the date that it leads to, and none is offered that leads to an unlikely one.
std::string advise_on_number(std::string_view cell, double number, const std::string& option_prefix) {
  constexpr double kYear1975 = 157766400;
  constexpr double kYear2100 = 4102444800;
  constexpr std::array kUnitNames = {"ns", "us", "ms", "s"};
  std::string fixes;
  const auto offer = [&](double time_s, const std::string& option) {
    if (time_s >= kYear2100) return;
    fixes += fmt::format("{}if it means {}, give {}{}", fixes.empty() ? "" : ", or ", in_words(time_s),
                         option_prefix, option);
  };
  const bool starts_as_year = cell.size() >= 7 && (cell.starts_with("19") || cell.starts_with("20"));
  const char* digits_format = cell.size() == 7 ? "%Y%j" : "%Y%m%d%H";
  if (starts_as_year && (cell.size() == 7 || cell.size() == 10)) {
    if (const auto time_s = parse_with_format(cell, digits_format))
      offer(*time_s, std::string("time-format ") + digits_format);
  }
  for (std::size_t unit = 0; unit < kUnitNames.size(); ++unit) {
    const double time_s = in_seconds(number, static_cast<TimeUnit>(unit));
    if (time_s >= kYear1975) offer(time_s, std::string("time-unit ") + kUnitNames.at(unit));
  }
  if (!fixes.empty()) return "is a number: " + fixes;
  if (starts_as_year && count_digits(cell) == cell.size()) return "is no date: check its month, day and hour";
  return fmt::format(
      "is a number. If its digits spell a date, give {0}time-format. If it counts from 1970, or if only its "
      "differences "
      "matter, give its unit with {0}time-unit. Otherwise, as for a spreadsheet's count of days, write it as "
      "a date",
      option_prefix);
}

}  // namespace

void check_time_format(const std::string& format) {
  const std::string letters = directives_of(format);
  const auto has_any = [&](const char* wanted) { return letters.find_first_of(wanted) != std::string::npos; };
  const auto refuse = [&](const char* reason) {
    throw UsageError(fmt::format("--time-format {} {}.", in_quotes(format), reason));
  };
  if (!has_any("YyDFcxs")) refuse("has no year. It is written as for strptime, such as '%d/%m/%Y %H:%M'");
  if (has_any("Z")) refuse("has %Z, which would ignore the zone. Use %z for an offset, or write out UTC");
  if (has_any("p") != has_any("Il")) refuse("must have both %I and %p, or neither");
  if (has_any("GgVUW")) refuse("counts weeks, which is not supported");
  if (has_any("MSf") && !has_any("HIklTRXrcs")) refuse("has minutes but no hour. The month is %m");
}

// It runs for each row, and the scanner's steps are much faster when they are inlined.
[[gnu::flatten]] std::optional<ParsedTime> parse_time(std::string_view cell, const TimeStyle& style) {
  cell = trimmed(cell);
  if (!style.format.empty()) {
    if (const std::optional<double> time_s = parse_with_format(cell, style.format))
      return ParsedTime{*time_s};
  }
  if (style.unit) {
    if (const std::optional<double> count = parse_number(cell, style.decimal_mark)) {
      const double time_s = in_seconds(*count, *style.unit);
      return time_s >= kFirstTimeS && time_s < kLastTimeS ? std::optional(ParsedTime{time_s}) : std::nullopt;
    }
  }
  // The format may be for the job's other input, and this one have times that are stored as such.
  if (!style.format.empty() && !is_iso_8601(cell)) return std::nullopt;
  TimeScanner scanner(cell);
  ParsedTime time = scanner.take_date();
  const double clock_s = scanner.take_clock_s();
  if (!scanner.finished()) return std::nullopt;
  return ParsedTime{time.time_s + clock_s, time.order, time.month_first_s + clock_s};
}

std::string explain_time(std::string_view cell, const TimeStyle& style, const std::string& option_prefix) {
  cell = trimmed(cell);
  if (cell.empty()) return "the time is missing";
  const std::string subject = "the time " + in_quotes(cell) + " ";
  const std::optional<double> number = parse_number(cell, style.decimal_mark);
  if (number && style.unit)
    return subject + "is outside the years 0 to 9999. Check " + option_prefix + "time-unit";
  if (!style.format.empty())
    return subject + "does not fit " + option_prefix + "time-format " + in_quotes(style.format);
  if (number) return subject + advise_on_number(cell, *number, option_prefix);
  return fmt::format(
      "{}is unreadable: write it as in 2024-01-31T12:00:00Z, or give its form with {}time-format", subject,
      option_prefix);
}

std::string explain_open_date(std::string_view cell, const std::string& option) {
  const char mark = cell.find('/') != std::string_view::npos ? '/' : '-';
  return fmt::format(
      "no row tells whether the day or the month is first in a time such as {0}. Give {1} %d{2}%m{2}%Y for "
      "the day, or "
      "{1} %m{2}%d{2}%Y for the month",
      in_quotes(cell), option, mark);
}

}  // namespace geoarc::io
