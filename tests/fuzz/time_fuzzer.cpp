#include <cmath>

#include "engine/src/table/columns/times.h"
#include "fuzz.h"

// The input is a time, and may have a format on a second line.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  using geoarc::test::require;
  namespace io = geoarc::io;
  const std::string_view text = geoarc::test::as_text(bytes, size);
  const std::string_view cell = text.substr(0, text.find('\n'));
  io::TimeStyle style{.format = std::string(text.substr(std::min(cell.size() + 1, size)))};
  if (!style.format.empty()) io::check_time_format(style.format);
  if (size % 4 == 0) style.unit = io::TimeUnit::kMilliseconds;

  const std::optional<io::ParsedTime> time = io::parse_time(cell, style);
  require(time ? std::abs(time->time_s) < 3e11 : !io::explain_time(cell, style, "--").empty(),
          "a time is within the years 0 to 9999, or has a reason why not");
  if (!time || time->order != io::CellOrder::kOpen || time->time_s < 0) return 0;

  // The format that the message offers for the month first gives that time.
  const std::string advice = io::explain_open_date(cell, "OPTION");
  const std::string format = advice.substr(advice.rfind("OPTION") + 7, 8);
  const std::optional<io::ParsedTime> followed = io::parse_time(cell, {.format = format});
  require(followed && followed->time_s == time->month_first_s, "the advice can be followed");
  return 0;
} catch (const geoarc::UsageError&) {
  return 0;
}
