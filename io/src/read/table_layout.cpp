#include "read/table_layout.h"

#include <fmt/core.h>

#include <optional>

#include "read/fields.h"
#include "read/rows.h"
#include "text.h"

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

class LayoutFinder {
 public:
  LayoutFinder(const FileJob& job, std::string_view text)
      : job_(job), text_(text), lines_(leading_lines(text)) {
    if (lines_.empty()) job.fail("is empty.");
    for (const std::string& entry : job.options.columns) {
      const std::size_t equals = entry.find('=');
      if (equals == std::string::npos) {
        positional_.emplace_back(trimmed(entry));
      } else {
        mapping_.emplace_back(trimmed(entry.substr(0, equals)), trimmed(entry.substr(equals + 1)));
      }
    }
    if (!positional_.empty() && !mapping_.empty()) {
      throw UsageError("--columns takes names in order (lon,lat,depth) or pairs (lon=X,lat=Y), not both.");
    }
  }

  TableLayout find() {
    if (!find_header()) find_first_row();
    for (const Line& line : lines_) {
      if (line.offset < titles_end_ && !line.is_remark()) layout_.titles.emplace_back(line.text);
    }
    layout_.has_segments = may_have_segments(layout_) && has_segments(text_);
    if (layout_.has_segments && !layout_.has_header) {  // The first segment's mark is above the first row.
      const auto mark =
          std::ranges::find_if(lines_, [](const Line& line) { return line.text.starts_with('>'); });
      if (mark != lines_.end()) layout_.body = std::min(layout_.body, mark->offset);
    }
    layout_.decimal_mark = find_decimal_mark();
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

  // The readings of a header under --columns NAME=COLUMN, which renames the columns that hold no geometry.
  std::vector<GeometryColumns> read_header(Cells& names) {
    Cells roles = names;
    Cells renamed = names;
    std::vector<std::size_t> mapped;
    for (const auto& [name, original] : mapping_) {
      const std::optional<std::size_t> column = find_column(job_, names, original);
      layout_.has_named["--columns " + in_quotes(original)] = column.has_value();
      if (!column) continue;
      roles[*column] = name;
      if (is_geometry_name(name)) {
        mapped.push_back(*column);
      } else {
        renamed[*column] = name;
      }
    }
    names = std::move(renamed);
    std::vector<GeometryColumns> readings = find_geometry_columns(roles);
    std::erase_if(readings, [&](const GeometryColumns& reading) {
      return !std::ranges::all_of(
          mapped, [&](std::size_t column) { return std::ranges::count(reading, column) > 0; });
    });
    return readings;
  }

  // Prose can mention "lon" and "lat", so a comment, or words between spaces, must be as wide as the next
  // row.
  bool fits_next_row(const Line& line, const Row& header, char delimiter) const {
    if (delimiter != ' ' && header.cells.size() > 1 && !line.is_remark()) return true;
    const auto next = std::ranges::find_if(
        lines_, [&](const Line& other) { return other.offset >= header.end && !other.is_remark(); });
    return next == lines_.end() || split(*next, delimiter).cells.size() == header.cells.size();
  }

  // Names in order are for headerless tables. They rename a header only where they agree with it.
  void apply_positional(std::vector<GeometryColumns>& readings) {
    const std::vector<GeometryColumns> named = find_geometry_columns(positional_);
    const bool agrees = named.size() == 1 && positional_.size() <= layout_.names.size() &&
                        std::ranges::find(readings, named[0]) != readings.end();
    layout_.has_named[kPositionalColumns] = agrees;
    if (!agrees) return;
    readings = named;
    std::ranges::copy(positional_, layout_.names.begin());
  }

  bool try_header(const Line& line, char delimiter) {
    if (line.text.starts_with('>') ||
        (delimiter != ' ' && delimiter != ',' && line.text.find(delimiter) == std::string_view::npos)) {
      return false;
    }
    Row header = split(line, delimiter);
    std::vector<GeometryColumns> readings = read_header(header.cells);
    if (readings.empty()) return false;
    const bool is_lone_wkt = header.cells.size() == 1 && !line.is_remark();
    if (!is_lone_wkt && !fits_next_row(line, header, delimiter)) return false;
    // A lone column of WKT is often written without quotes.
    layout_.delimiter = is_lone_wkt ? '\t' : delimiter;
    layout_.has_header = true;
    layout_.names = std::move(header.cells);
    layout_.body = header.end;
    titles_end_ = line.offset;
    if (!positional_.empty()) apply_positional(readings);
    if (readings.size() > 1) ask_which(readings);
    layout_.geometry = readings[0];
    return true;
  }

  bool find_header() {
    std::size_t rows_seen = 0;
    for (const Line& line : lines_) {
      if (!line.is_remark() && ++rows_seen > kMostTitles) break;
      if (std::ranges::any_of(kDelimiters, [&](char delimiter) { return try_header(line, delimiter); }))
        return true;
    }
    layout_.has_named.clear();
    return false;
  }

  [[noreturn]] void ask_which(const std::vector<GeometryColumns>& readings) const {
    std::string choices;
    for (const GeometryColumns& reading :
         std::span(readings).first(std::min<std::size_t>(readings.size(), 6))) {
      choices +=
          (choices.empty() ? "--columns " : " or --columns ") + as_columns_option(reading, layout_.names);
    }
    job_.fail("which columns hold the geometry? Give " + choices + ".");
  }

  std::size_t count_readable(const Cells& cells) const {
    if (cells.size() < positional_.size()) return 0;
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

  void find_first_row() {
    const auto first = std::ranges::find_if(lines_, [](const Line& line) { return !line.is_remark(); });
    const std::string start = in_quotes((first == lines_.end() ? lines_[0] : *first).text);
    if (!positional_.empty()) layout_.has_named[kPositionalColumns] = true;
    if (positional_.empty() && (has_segments(text_) || extension_of(job_.path) == "gmt"))
      positional_ = {"lon", "lat"};
    if (positional_.empty()) {
      job_.fail(fmt::format(
          "has no columns {}; it starts with {}. Map a header's names with --columns lon=NAME,lat=NAME, "
          "or name a headerless table's first columns with --columns lon,lat.",
          mapping_.empty() ? "such as lon,lat or lon1,lat1,lon2,lat2 or WKT" : "that fit --columns", start));
    }
    const std::vector<GeometryColumns> readings = find_geometry_columns(positional_);
    if (readings.size() != 1)
      throw UsageError("--columns must name one geometry: lon,lat or lon1,lat1,lon2,lat2 or wkt.");
    layout_.geometry = readings[0];
    const std::optional<std::size_t> width = find_delimiter();
    if (!width)
      job_.fail(
          fmt::format("no row has the columns {}; it starts with {}.", quoted_list(positional_), start));
    layout_.names = positional_;
    layout_.names.resize(*width);
    layout_.body = titles_end_ =
        std::ranges::find_if(lines_, [&](const Line& line) { return is_row(line); })->offset;
  }

  // Even a faulty row is no title.
  bool is_row(const Line& line) const {
    const Cells cells = line.is_remark() ? Cells() : split(line, layout_.delimiter).cells;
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
        if (mark == std::string::npos) continue;
        const char found = cells[column][mark];
        if (layout_.geometry.size() > 1 && std::ranges::count(layout_.geometry, column) > 0) return found;
        if (in_other_column == '\0' && parse_number(cells[column], found)) in_other_column = found;
      }
    }
    if (layout_.delimiter == ',') return '.';
    const char likely = in_other_column == ',' ? ',' : '.';
    const char other = likely == ',' ? '.' : ',';
    layout_.needs_whole_text = layout_.geometry.size() > 1 && has_all(lines_);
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

  const FileJob& job_;
  std::string_view text_;
  std::vector<Line> lines_;
  Cells positional_;
  std::vector<std::pair<std::string, std::string>> mapping_;
  std::size_t titles_end_ = 0;
  TableLayout layout_;
};

}  // namespace

std::string encoding_option(const FileJob& job) {
  for (const std::string& option : job.options.open_options) {
    if (lower_case(option).starts_with("encoding=")) return option.substr(option.find('=') + 1);
  }
  return "";
}

bool settles_layout(std::string_view head) {
  const std::vector<Line> lines = leading_lines(head);
  return !lines.empty() && lines.back().end + kLongestRow < head.size() && has_all(lines);
}

TableLayout find_layout(const FileJob& job, std::span<char> text) {
  TableLayout layout = LayoutFinder(job, {text.data(), text.size()}).find();
  if (layout.delimiter == ' ') std::ranges::replace(text, '\t', ' ');
  return layout;
}

}  // namespace geoarc::io
