// What the text of a time means.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/src/table/columns/cell_order.h"
#include "geoarc/io/read_options.h"

namespace geoarc::io {

struct ParsedTime {
  double time_s = 0;  // Since 1970, in UTC. Where the order is open, with the day first.
  CellOrder order = CellOrder::kIrrelevant;
  double month_first_s = 0;  // Where the order is open.
};

// How a column's times are written.
struct TimeStyle {
  std::optional<TimeUnit> unit{};  // Numbers count it from 1970.
  std::string format{};            // As for strptime(), and %f is the digits after a second's decimal mark.
  char decimal_mark = '.';
};

// Throws UsageError for a format with which strptime() would give wrong times.
void check_time_format(const std::string& format);

// A date with an optional time of day and zone (UTC without), or what the style says.
std::optional<ParsedTime> parse_time(std::string_view cell, const TimeStyle& style = {});

// Why parse_time() could not read a cell, and what to do. `option_prefix` is "--", "--a-" or "--b-".
std::string explain_time(std::string_view cell, const TimeStyle& style, const std::string& option_prefix);

// The same for a date whose order no row has settled. `option` is the spelling of --time-format.
std::string explain_open_date(std::string_view cell, const std::string& option);

}  // namespace geoarc::io
