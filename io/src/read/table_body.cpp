#include "read/table_body.h"

#include <fmt/core.h>

#include <array>

#include "gdal_session.h"
#include "read/geometry_sorter.h"
#include "read/piece_builder.h"
#include "read/rows.h"
#include "text.h"

namespace geoarc::io {
namespace {

// Steps through the rows that hold data, and is the record of the one in hand.
class DataRows final : public Record {
 public:
  DataRows(const TextTable& table, std::size_t begin, std::size_t end)
      : table_(table), layout_(table.layout), reader_(table.text.substr(0, end), begin, layout_.delimiter) {}

  bool next() {
    while (!reader_.at_end()) {
      const char first = table_.text[reader_.position()];
      if (first == '>' && layout_.has_segments) {
        segment_ = trimmed(reader_.peek_line().substr(1));
        reader_.skip_line();
      } else if (first == '#' && !is_row_with_hash()) {
        ++remarks_;
        reader_.skip_line();
      } else if (reader_.read_row(); !reader_.is_blank()) {
        if (!is_heading()) return true;
        ++remarks_;
      }
    }
    return false;
  }

  std::string_view text(std::size_t column) const override { return reader_[column]; }
  void append_to(Field& field, std::size_t column) const override { append_text(field, reader_[column]); }
  std::size_t text_offset() const override { return reader_.row_offset(); }

  // The label of a segment that has begun since the last call.
  std::optional<std::string_view> take_segment() { return std::exchange(segment_, std::nullopt); }
  std::size_t position() const { return reader_.position(); }
  std::int64_t remarks() const { return remarks_; }
  bool is_short() const { return reader_.size() < layout_.names.size(); }

  // What is wrong with the row as a whole.
  std::optional<std::string> find_fault() const {
    const std::size_t width = layout_.names.size();
    if (reader_.size() == width && !is_last()) return std::nullopt;
    if (is_last() && is_one_of(lower_case(reader_[0]), {"total", "totals", "sum"}))
      return "it is a row of totals: remove it";
    // Without a header, cells that follow the named ones do not matter, unless they come of decimal commas.
    const bool is_ragged = !layout_.has_header && layout_.delimiter == ' ';
    for (std::size_t column = width; column < reader_.size() && !is_ragged; ++column) {
      if (reader_[column].empty()) continue;
      return fmt::format(
          "it has {} cells where the table has {} columns: put quotes round any cell that holds a '{}'",
          reader_.size(), width, layout_.delimiter);
    }
    if (!is_short() || (is_ragged && layout_.names[reader_.size()].empty() && !lacks_line_end()))
      return std::nullopt;
    const std::string count = fmt::format("it has {} of the table's {} cells", reader_.size(), width);
    if (lacks_line_end()) return count + " and no line end, so the file is cut short";
    // Spreadsheets leave out empty cells at the end of a row.
    if (layout_.delimiter == ' ' || reader_.size() <= std::ranges::max(layout_.geometry)) return count;
    return std::nullopt;
  }

 private:
  bool is_last() const {
    const std::string_view rest = table_.text.substr(reader_.position());
    return rest.size() < kLongestTail && trimmed(rest).empty();
  }

  bool lacks_line_end() const {
    return reader_.position() == table_.text.size() && !table_.text.ends_with('\n') &&
           !table_.text.ends_with('\r');
  }

  // An id such as "#12" starts no comment.
  bool is_row_with_hash() {
    RowReader line(reader_.peek_line(), 0, layout_.delimiter);
    try {
      line.read_row();
    } catch (const QuoteError&) {
      return false;
    }
    if (line.size() != layout_.names.size() || line[0] == "#") return false;
    if (layout_.geometry.size() == 1)
      return layout_.geometry[0] > 0 && line[layout_.geometry[0]].ends_with(')');
    return std::ranges::min(layout_.geometry) > 0 &&
           parse_coordinate(line[layout_.geometry[0]], Axis::kLongitude, layout_.decimal_mark).has_value();
  }

  // The header again, as in files that were joined, or a row of units such as "degrees_east".
  bool is_heading() const {
    const std::string_view first = reader_[layout_.geometry[0]];
    if (first.empty() || is_digit(first.back()) || first.back() == ')') return false;
    return std::ranges::all_of(layout_.geometry, [&](std::size_t column) {
      const std::string cell = lower_case(reader_[column]);
      const bool is_unit = std::ranges::none_of(cell, is_digit) && (cell.find("deg") != std::string::npos ||
                                                                    cell.find("\u00b0") != std::string::npos);
      return is_unit || (layout_.has_header && cell == lower_case(layout_.names[column]));
    });
  }

  const TextTable& table_;
  const TableLayout& layout_;
  RowReader reader_;
  std::optional<std::string_view> segment_;
  std::int64_t remarks_ = 0;
};

// Reads rows of points or arcs.
class CoordinateRows {
 public:
  CoordinateRows(const TextTable& table, std::span<const FieldType> types)
      : layout_(table.layout),
        missing_(table.job.options.nodata, layout_.decimal_mark),
        is_point_(layout_.geometry.size() == 2),
        is_before_segments_(layout_.has_segments),
        builder_(table.job, table.plan, types, is_point_ ? GeometryKind::kPoints : GeometryKind::kLines) {}

  void add(std::int64_t fid, DataRows& row) {
    const std::optional<std::string_view> segment = row.take_segment();
    if (std::exchange(is_before_segments_, false) || segment) builder_.start_segment(segment.value_or(""));
    std::array<double, 4> numbers{};
    std::optional<std::size_t> unreadable;
    for (std::size_t index = layout_.geometry.size(); index-- > 0;) {
      const std::string_view cell = row.text(layout_.geometry[index]);
      if (layout_.decimal_mark == '.' && parse_plain_number(cell, numbers[index])) continue;
      const auto number = parse_coordinate(cell, axis_at(index), layout_.decimal_mark);
      numbers[index] = number.value_or(kMissing);
      if (!number) unreadable = index;
    }
    // A nodata such as -99 is also a longitude, so a position is missing only if all of it is.
    const auto is_missing = [&](std::size_t column) { return missing_.has(row.text(column)); };
    if (missing_.has_number(numbers[0]) && std::ranges::all_of(layout_.geometry, is_missing)) {
      ++without_geometry_;
    } else if (unreadable) {
      refuse(fid, row, explain(row, *unreadable));
    } else if (!is_point_ || builder_.add_fixes(fid, row, 1)) {
      LonLat* vertices =
          is_point_ ? builder_.add_part(1, PartRole::kPoint) : builder_.add_part(2, PartRole::kLine);
      vertices[0] = {numbers[0], numbers[1]};
      if (!is_point_) vertices[1] = {numbers[2], numbers[3]};
      builder_.end_feature(fid, row);
    }
  }

  void refuse(std::int64_t fid, const Record& row, const std::string& reason) {
    builder_.refuse(fid, row, reason);
  }

  Piece finish() {
    Piece piece = builder_.finish();
    piece.layer.omitted.without_geometry = without_geometry_;
    return piece;
  }

 private:
  std::string explain(const DataRows& row, std::size_t index) const {
    const std::string_view cell = row.text(layout_.geometry[index]);
    const std::string column = in_quotes(layout_.names[layout_.geometry[index]]);
    if (cell.empty()) return fmt::format("column {} is empty", column);
    return fmt::format("{} in column {} is not a {}{}5", in_quotes(cell), column,
                       axis_at(index) == Axis::kLongitude ? "longitude like -12" : "latitude like 48",
                       layout_.decimal_mark);
  }

  const TableLayout& layout_;
  MissingValues missing_;
  bool is_point_;
  bool is_before_segments_;
  PieceBuilder builder_;
  std::int64_t without_geometry_ = 0;
};

class WktRows {
 public:
  WktRows(const TextTable& table, std::span<const FieldType> types)
      : column_(table.layout.geometry[0]),
        missing_(table.job.options.nodata, '.'),
        sorter_(table.job, table.plan, types) {}

  void add(std::int64_t fid, const DataRows& row) {
    std::string_view cell = trimmed(row.text(column_));
    if (!cell.ends_with(')') && missing_.has(cell)) {
      sorter_.add(fid, nullptr, row);
      return;
    }
    take_prefix(cell, "SRID=4326;");
    wkt_ = cell;
    char* rest = wkt_.data();
    OGRGeometryH parsed = nullptr;
    const bool is_read =
        !cell.starts_with("SRID") && OGR_G_CreateFromWkt(&rest, nullptr, &parsed) == OGRERR_NONE;
    const GeometryOwner geometry(parsed);
    if (is_read && trimmed(rest).empty()) {
      sorter_.add(fid, geometry.get(), row);
    } else {
      refuse(fid, row, in_quotes(cell) + " is not whole WKT, such as LINESTRING (0 0, 1 1)");
    }
  }

  void refuse(std::int64_t fid, const Record& row, const std::string& reason) {
    sorter_.refuse(fid, row, reason);
  }
  void pass_over(const DataRows& row) {
    const std::string_view cell = row.text(column_);
    const std::size_t open = cell.find('(');
    if (open != std::string_view::npos)
      sorter_.pass_over(lower_case(cell.substr(0, open)).find("point") != std::string::npos);
  }
  Piece finish() { return sorter_.finish(); }

 private:
  GdalSession session_;
  std::size_t column_;
  MissingValues missing_;
  GeometrySorter sorter_;
  std::string wkt_;
};

template <class Rows>
Piece read_rows(const TextTable& table, std::size_t begin, std::size_t end) {
  constexpr std::int64_t kRowsPerReport = 16384;
  const std::vector<FieldType> types(table.layout.names.size(), FieldType::kText);
  Rows rows(table, types);
  DataRows row(table, begin, end);
  std::int64_t short_rows = 0;
  std::int64_t fid = table.first_fid;
  for (std::size_t reported = begin; row.next(); ++fid) {
    if (fid % kRowsPerReport == 0) {
      const std::size_t bytes = row.position() - std::exchange(reported, row.position());
      table.job.advance(static_cast<double>(bytes) / static_cast<double>(table.text.size()));
    }
    if (const std::optional<std::string> fault = row.find_fault()) {
      rows.refuse(fid, row, *fault);
    } else if (!table.selected || (*table.selected)[static_cast<std::size_t>(fid - table.first_fid)] != 0) {
      short_rows += row.is_short() ? 1 : 0;
      rows.add(fid, row);
    } else if constexpr (std::is_same_v<Rows, WktRows>) {
      rows.pass_over(row);
    }
  }
  Piece piece = rows.finish();
  piece.first_fid = table.first_fid;
  piece.end_fid = fid;
  piece.tally(Topic::kComments, row.remarks());
  piece.tally(Topic::kShortRows, short_rows);
  return piece;
}

}  // namespace

Piece read_chunk(const TextTable& table, std::size_t begin, std::size_t end) {
  const bool is_wkt = table.layout.geometry.size() == 1;
  return is_wkt ? read_rows<WktRows>(table, begin, end) : read_rows<CoordinateRows>(table, begin, end);
}

std::vector<Field> read_text_columns(const TextTable& table, std::span<const std::size_t> columns,
                                     std::size_t& rows) {
  std::vector<Field> fields(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index)
    fields[index].name = table.layout.names[columns[index]];
  DataRows row(table, table.layout.body, table.end);
  for (rows = 0; row.next(); ++rows) {
    for (std::size_t index = 0; index < columns.size(); ++index) row.append_to(fields[index], columns[index]);
  }
  return fields;
}

}  // namespace geoarc::io
