#include "io/src/read/text/table_layout.h"

#include <fmt/core.h>

#include <optional>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/text.h"
#include "io/src/read/text/rows.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kLeadingLines = 1000;
constexpr std::size_t kLongestRow = 65536;

// Rarer ones first: a comma may be a decimal mark, and a space part of a cell.
constexpr std::string_view kDelimiters = "\t;|, ";

using Cells = std::vector<std::string>;

struct Line {
  std::size_t offset;
  std::size_t end;
  std::string_view text;  // Trimmed.

  bool is_remark() const { return text.starts_with('#') || text.starts_with('>'); }
};

// Long lines, such as of WKT, tell the layout sooner.
bool has_all(const std::vector<Line>& lines) {
  constexpr std::size_t kLeadingBytes = std::size_t{1} << 20;
  return lines.size() == kLeadingLines || (lines.size() > 2 && lines.back().offset > kLeadingBytes);
}

std::vector<Line> leading_lines(std::string_view text) {
  std::vector<Line> lines;
  for (RowReader reader(text, 0, ','); !reader.at_end() && !has_all(lines); reader.skip_line()) {
    const std::string_view line = reader.peek_line();
    if (!trimmed(line).empty())
      lines.push_back({reader.position(), reader.position() + line.size(), trimmed(line)});
  }
  return lines;
}

bool may_have_segments(const TableLayout& layout) {
  return layout.geometry.size() == 2 &&
         (!layout.has_header || layout.delimiter == ' ' || layout.delimiter == '\t');
}

bool has_segment_mark(std::string_view text) {
  return text.starts_with('>') || text.find("\n>") != std::string_view::npos;
}

class LayoutFinder {
 public:
  LayoutFinder(const ReadJob& job, std::span<char> text)
      : job_(job), bytes_(text), text_(text.data(), text.size()), lines_(leading_lines(text_)) {
    if (lines_.empty()) job.fail("is empty.");
    for (const std::string& entry : job.options.columns) {
      if (entry.find('=') == std::string::npos) positional_.emplace_back(trimmed(entry));
    }
    if (!positional_.empty() && positional_.size() < job.options.columns.size()) {
      throw UsageError("--columns takes names in order (lon,lat,depth) or pairs (lon=X,lat=Y), not both.");
    }
  }

  TableLayout find() {
    if (!find_header(find_geometry_columns) && !find_header_of_positions()) find_first_row();
    for (const Line& line : lines_) {
      if (line.offset < titles_end_ && !line.is_remark()) layout_.titles.emplace_back(line.text);
    }
    if (layout_.delimiter == ' ') std::ranges::replace(bytes_, '\t', ' ');
    layout_.has_segments = (may_have_segments(layout_) && has_segment_mark(text_.substr(0, layout_.body))) ||
                           has_segments(text_, layout_.body, layout_);
    if (assumes_gmt_ && !layout_.has_segments && extension_of(job_.path) != "gmt") ask_for_columns();
    if (layout_.has_segments && !layout_.has_header) {  // The first segment's mark is above the first row.
      const auto mark =
          std::ranges::find_if(lines_, [](const Line& line) { return line.text.starts_with('>'); });
      if (mark != lines_.end()) layout_.body = std::min(layout_.body, mark->offset);
    }
    layout_.decimal_mark = find_decimal_mark();
    roles_.resize(layout_.names.size());
    layout_.coordinates = {job_, layout_.geometry, layout_.names, roles_,
                           first_rows(layout_.body, layout_.delimiter)};
    const std::size_t first = layout_.geometry[0];
    layout_.position_order = order_in_name(roles_[first].empty() ? layout_.names[first] : roles_[first]);
    return std::move(layout_);
  }

 private:
  struct Row {
    Cells cells;
    std::size_t end = 0;
  };

  // No cells if its quotes are broken.
  Row split(const Line& line, char delimiter) const {
    const bool has_quotes = line.text.find('"') != std::string_view::npos;
    std::string window(text_.substr(line.offset, line.end - line.offset + (has_quotes ? kLongestRow : 0)));
    if (delimiter == ' ') std::ranges::replace(window, '\t', ' ');
    RowReader reader(window, window.starts_with('#') ? 1 : 0, delimiter);
    try {
      reader.read_row();
    } catch (const QuoteError&) {
      return {};
    }
    Row row{{}, line.offset + reader.position()};

    for (std::size_t column = 0; column < reader.size(); ++column)
      row.cells.emplace_back(trimmed(reader[column]));
    return row;
  }

  // As many as it takes to tell what a column holds.
  std::vector<Cells> first_rows(std::size_t body, char delimiter) const {
    constexpr std::size_t kRows = 100;
    std::vector<Cells> rows;
    for (const Line& line : lines_) {
      if (line.offset >= body && !line.is_remark() && rows.size() < kRows)
        rows.push_back(split(line, delimiter).cells);
    }
    return rows;
  }

  // Prose can mention "lon" and "lat", so a comment, or words between spaces, must be as wide as the next
  // row.
  bool fits_next_row(const Line& line, const Row& header, char delimiter) const {
    if (delimiter != ' ' && header.cells.size() > 1 && !line.is_remark()) return true;
    const auto next = std::ranges::find_if(
        lines_, [&](const Line& other) { return other.offset >= header.end && !other.is_remark(); });
    return next == lines_.end() || split(*next, delimiter).cells.size() == header.cells.size();
  }

  std::vector<GeometryColumns> positional_readings() const {
    const std::vector<GeometryColumns> readings = find_geometry_columns(positional_);
    return readings.empty() ? find_position_columns(positional_) : readings;
  }

  // Names in order are for headerless tables. They rename a header only where they agree with it.
  void apply_positional(std::vector<GeometryColumns>& readings) {
    const std::vector<GeometryColumns> named = positional_readings();
    const bool agrees = named.size() == 1 && positional_.size() <= layout_.names.size() &&
                        std::ranges::find(readings, named[0]) != readings.end();
    layout_.has_named[kPositionalColumns] = agrees;
    if (!agrees) return;
    readings = named;
    std::ranges::copy(positional_, layout_.names.begin());
    roles_ = positional_;
  }

  bool try_header(const Line& line, char delimiter, FindColumns find_columns) {
    if (line.text.starts_with('>') ||
        (delimiter != ' ' && delimiter != ',' && line.text.find(delimiter) == std::string_view::npos)) {
      return false;
    }
    Row header = split(line, delimiter);
    std::vector<GeometryColumns> readings =
        map_header(job_, find_columns, header.cells, roles_, layout_.has_named);
    // A lone column of WKT or positions is often written without quotes.
    const bool is_lone = header.cells.size() == 1 && !line.is_remark();
    if (is_lone) delimiter = '\t';
    // A column called "location" may hold anything.
    std::erase_if(readings, [&](const GeometryColumns& reading) {
      const auto holds_position = [&](const Cells& row) {
        return reading[0] < row.size() && parse_position(row[reading[0]]);
      };
      return is_position(reading) && roles_[reading[0]].empty() &&
             (line.is_remark() || std::ranges::none_of(first_rows(header.end, delimiter), holds_position));
    });
    if (readings.empty() || (!is_lone && !fits_next_row(line, header, delimiter))) return false;
    layout_.delimiter = delimiter;
    layout_.has_header = true;
    layout_.names = std::move(header.cells);
    layout_.body = header.end;
    titles_end_ = line.offset;
    if (!positional_.empty()) apply_positional(readings);
    if (readings.size() > 1) ask_which_geometry(job_, readings, layout_.names);
    layout_.geometry = readings[0];
    return true;
  }

  bool find_header(FindColumns find_columns) {
    std::size_t rows_seen = 0;
    for (const Line& line : lines_) {
      if (!line.is_remark() && ++rows_seen > kMostTitles) break;
      if (std::ranges::any_of(kDelimiters,
                              [&](char delimiter) { return try_header(line, delimiter, find_columns); }))
        return true;
    }
    layout_.has_named.clear();
    return false;
  }

  // It is a last resort, since a title or a comment above rows of "lon lat" would pass for one.
  bool find_header_of_positions() {
    return find_geometry_columns(positional_).empty() && find_header(find_position_columns);
  }

  std::size_t count_readable(const Cells& cells) const {
    if (cells.size() < positional_.size()) return 0;
    if (is_position(layout_.geometry)) return parse_position(cells[layout_.geometry[0]]) ? 2 : 0;
    std::size_t readable = 0;
    for (std::size_t index = 0; index < layout_.geometry.size(); ++index) {
      const std::string& cell = cells[layout_.geometry[index]];
      const bool is_wkt = cell.ends_with(')') && is_letter(cell.front()) &&
                          cell.find_first_of("\t;|") == std::string::npos &&
                          std::ranges::count(cell, '(') == std::ranges::count(cell, ')');
      const bool is_coordinate =
          parse_coordinate(cell, axis_at(index), '.') || parse_coordinate(cell, axis_at(index), ',');
      readable += (layout_.geometry.size() == 1 ? is_wkt : is_coordinate) ? 1 : 0;
    }
    return readable;
  }

  // The width of the first row whose geometry is readable with some delimiter, which it sets.
  std::optional<std::size_t> find_delimiter() {
    for (const Line& line : lines_) {
      for (const char delimiter : line.is_remark() ? "" : kDelimiters) {
        const Cells cells = split(line, delimiter).cells;
        if (count_readable(cells) < layout_.geometry.size()) continue;
        layout_.delimiter = delimiter;
        return cells.size();
      }
    }
    return std::nullopt;
  }

  std::string quoted_start() const {
    const auto first = std::ranges::find_if(lines_, [](const Line& line) { return !line.is_remark(); });
    return in_quotes((first == lines_.end() ? lines_[0] : *first).text);
  }

  [[noreturn]] void ask_for_columns() const {
    job_.fail(fmt::format(
        "has no columns {0}; it starts with {1}. Map a header's names with {2} lon=NAME,lat=NAME, "
        "or name a headerless table's first columns with {2} lon,lat.{3}",
        job_.options.columns.empty() ? "such as lon,lat or lon1,lat1,lon2,lat2 or WKT" : "that fit --columns",
        quoted_start(), job_.option("columns"),
        text_.substr(0, 6).find("fid,") != std::string_view::npos ? kGiveWkt : ""));
  }

  void find_first_row() {
    if (!positional_.empty()) layout_.has_named[kPositionalColumns] = true;
    assumes_gmt_ = positional_.empty() && (has_segment_mark(text_) || extension_of(job_.path) == "gmt");
    if (assumes_gmt_) positional_ = {"lon", "lat"};
    if (positional_.empty()) ask_for_columns();
    roles_ = positional_;
    const std::vector<GeometryColumns> readings = positional_readings();
    if (readings.size() != 1)
      throw UsageError("--columns must name one geometry: lon,lat or lon1,lat1,lon2,lat2 or latlon or wkt.");
    layout_.geometry = readings[0];
    const std::optional<std::size_t> width = find_delimiter();
    if (!width)
      job_.fail(fmt::format("no row has the columns {}; it starts with {}.", quoted_list(positional_),
                            quoted_start()));
    layout_.names = positional_;
    layout_.names.resize(*width);
    layout_.body = titles_end_ =
        std::ranges::find_if(lines_, [&](const Line& line) { return is_row(line); })->offset;
  }

  // Even a faulty row is no title.
  bool is_row(const Line& line) const {
    if (line.is_remark()) return is_row_despite_mark(line.text, layout_);
    const Cells cells = split(line, layout_.delimiter).cells;
    if (count_readable(cells) > 0) return true;
    const MissingValues missing(job_.options.nodata, '.');
    return cells.size() == layout_.names.size() &&
           std::ranges::all_of(layout_.geometry,
                               [&](std::size_t column) { return missing.has(cells[column]); });
  }

  // That of the first coordinate with decimals or, failing that, of the first such number in any column.
  char find_decimal_mark() {
    char in_other_column = '\0';
    for (const Line& line : lines_) {
      const Cells cells =
          line.offset < layout_.body || line.is_remark() ? Cells() : split(line, layout_.delimiter).cells;
      for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::size_t mark = cells[column].find_first_of(".,");
        if (mark == std::string::npos || (is_position(layout_.geometry) && column == layout_.geometry[0]))
          continue;
        const char found = cells[column][mark];
        if (layout_.geometry.size() > 1 && std::ranges::count(layout_.geometry, column) > 0) return found;
        if (in_other_column == '\0' && parse_number(cells[column], found)) in_other_column = found;
      }
    }
    if (layout_.delimiter == ',') return '.';
    const char likely = in_other_column == ',' ? ',' : '.';
    const char other = likely == ',' ? '.' : ',';
    layout_.needs_whole_text =
        layout_.geometry.size() > 1 && !is_position(layout_.geometry) && has_all(lines_);
    return layout_.needs_whole_text && later_coordinate_has(other) ? other : likely;
  }

  bool later_coordinate_has(char mark) const {
    for (std::size_t at = lines_.back().end; (at = text_.find(mark, at)) != std::string_view::npos;) {
      const std::size_t start = text_.find_last_of("\r\n", at) + 1;
      at = std::min(text_.find_first_of("\r\n", at), text_.size());
      const Line line{start, at, trimmed(text_.substr(start, at - start))};
      const Cells cells = line.is_remark() ? Cells() : split(line, layout_.delimiter).cells;
      const auto has_it = [&](std::size_t column) {
        return column < cells.size() && cells[column].find(mark) != std::string::npos;
      };
      if (std::ranges::any_of(layout_.geometry, has_it)) return true;
    }
    return false;
  }

  static constexpr std::size_t kMostTitles = 100;

  const ReadJob& job_;
  std::span<char> bytes_;
  std::string_view text_;
  std::vector<Line> lines_;
  Cells positional_;
  Cells roles_;  // What --columns calls the columns of the geometry.
  bool assumes_gmt_ = false;
  std::size_t titles_end_ = 0;
  TableLayout layout_;
};

}  // namespace

std::string encoding_option(const ReadJob& job) {
  for (const std::string& option : job.options.open_options) {
    if (lower_case(option).starts_with("encoding=")) return option.substr(option.find('=') + 1);
  }
  return "";
}

bool settles_layout(std::string_view head) {
  const std::vector<Line> lines = leading_lines(head);
  return !lines.empty() && lines.back().end + kLongestRow < head.size() && has_all(lines);
}

TableLayout find_layout(const ReadJob& job, std::span<char> text) { return LayoutFinder(job, text).find(); }

bool is_row_despite_mark(std::string_view line, const TableLayout& layout) {
  RowReader row(line, 0, layout.delimiter);
  try {
    row.read_row();
  } catch (const QuoteError&) {
    return false;
  }
  const GeometryColumns& geometry = layout.geometry;
  if (std::ranges::min(geometry) == 0 || row.size() <= std::ranges::max(geometry)) return false;
  const std::string_view cell = row[geometry[0]];
  const bool is_readable = geometry.size() == 1    ? cell.ends_with(')')
                           : is_position(geometry) ? parse_position(cell).has_value()
                                                   : parse_coordinate(cell, Axis::kLongitude, '.') ||
                                                         parse_coordinate(cell, Axis::kLongitude, ',');
  if (line.starts_with('#')) return is_readable && row.size() == layout.names.size() && row[0] != "#";
  if (layout.delimiter == ' ') return is_readable && row[0] != ">";
  // A spreadsheet pads a segment's line with empty cells.
  return is_readable || (row[0] != ">" && !row[0].starts_with("> "));
}

bool has_segments(std::string_view text, std::size_t body, const TableLayout& layout) try {
  if (!may_have_segments(layout) || !has_segment_mark(text)) return false;
  // A line within quotes is passed over with its row.
  for (RowReader reader(text, body, layout.delimiter); !reader.at_end();) {
    const std::string_view line = reader.peek_line();
    if (line.starts_with('>') && !is_row_despite_mark(line, layout)) return true;
    if (line.starts_with('#')) {
      reader.skip_line();
    } else {
      reader.read_row();
    }
  }
  return false;
} catch (const QuoteError&) {
  return false;  // Reading the rows will report it.
}

}  // namespace geoarc::io
