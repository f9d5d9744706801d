#include "io/src/read/text/hurdat2.h"

#include <fmt/core.h>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/text.h"
#include "io/src/read/text/rows.h"

namespace geoarc::io {
namespace {

// Wind is in knots and pressure in hPa. The rest are radii in nautical miles: of winds of 34, 50 and 64 knots
// in each quadrant, and of the highest wind, which older releases lack.
constexpr std::string_view kHeader =
    "id,name,time,record,status,lat,lon,wind,pressure,ne34,se34,sw34,nw34,ne50,se50,sw50,nw50,ne64,se64,sw64,"
    "nw64,rmw";
constexpr std::size_t kFewestCells = 20;
constexpr std::size_t kMostCells = 21;

bool is_digits(std::string_view text, std::size_t count) {
  return text.size() == count && std::ranges::all_of(text, is_digit);
}

// Such as "AL122005, KATRINA, 34,".
bool starts_storm(std::string_view line) {
  return line.size() > 8 && is_letter(line[0]) && is_letter(line[1]) && is_digits(line.substr(2, 6), 6) &&
         line[8] == ',';
}

bool starts_fix(std::string_view line) {
  return line.size() > 8 && is_digits(line.substr(0, 8), 8) && line[8] == ',';
}

std::string fix_as_row(const std::string& storm, const RowReader& cells) {
  const std::string_view day = cells[0];
  std::string row = fmt::format("{},{}-{}-{}T{}:{}Z", storm, day.substr(0, 4), day.substr(4, 2),
                                day.substr(6), cells[1].substr(0, 2), cells[1].substr(2));
  for (std::size_t column = 2; column < kMostCells; ++column)
    row.append(",").append(is_one_of(cells[column], {"-99", "-999"}) ? "" : cells[column]);
  return row;
}

}  // namespace

bool is_hurdat2(std::string_view text) {
  take_prefix(text, "\ufeff");
  return starts_storm(text) && starts_fix(text.substr(text.find('\n') + 1));
}

Buffer<char> hurdat2_as_table(const ReadJob& job, std::string_view text) {
  take_prefix(text, "\ufeff");
  if (text.find('"') != std::string_view::npos) job.fail("starts as HURDAT2 does, but has quotes.");
  Buffer<char> table;
  table.append(kHeader);
  std::string storm;
  double fixes_left = 0;
  for (RowReader row(text, 0, ','); !row.at_end(); table.push_back('\n')) {
    const std::string_view line = row.peek_line();
    row.read_row();
    if (row.is_blank()) continue;
    if (fixes_left == 0 && starts_storm(line)) {
      storm = fmt::format("{},{}", row[0], row[1]);
      fixes_left = parse_number(row[2]).value_or(0);
    } else if (fixes_left-- > 0 && starts_fix(line) && is_digits(row[1], 4) && row.size() >= kFewestCells) {
      table.append(fix_as_row(storm, row));
    } else {
      job.fail(fmt::format("line {}: HURDAT2 needs {} here, after the storm {}.",
                           line_number(text, row.row_offset()),
                           fixes_left >= 0 ? "a whole fix" : "a new storm", in_quotes(storm)));
    }
  }
  if (fixes_left != 0) job.fail(fmt::format("is cut short, within the storm {}.", in_quotes(storm)));
  return table;
}

}  // namespace geoarc::io
