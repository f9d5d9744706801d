#include "engine/src/table/columns/cell_text.h"

#include <chrono>
#include <cmath>

#include "geoarc/error.h"

namespace geoarc::io {

char* put_time(char* out, double seconds_since_1970) {
  namespace chrono = std::chrono;
  constexpr double kYear0 = -62167219200;
  constexpr double kYear10000 = 253402300800;
  if (seconds_since_1970 < kYear0 || seconds_since_1970 >= kYear10000) {
    throw OutputError(fmt::format("a time {} s from 1970 is outside the years 0 to 9999. Check --time-unit",
                                  seconds_since_1970));
  }
  const auto time = chrono::sys_seconds() + chrono::microseconds(to_microseconds(seconds_since_1970));
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  out = fmt::format_to(out, FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}"), int{date.year()},
                       unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
  *out = 'Z';
  return out + 1;
}

}  // namespace geoarc::io
