#include "io/src/read/text/table_body.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "engine/src/table/source/layer_builder.h"
#include "engine/src/table/text.h"
#include "io/src/gdal_session.h"
#include "io/src/read/gdal/geometry_sorter.h"
#include "io/src/read/gdal/markup.h"
#include "io/src/read/text/rows.h"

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
      if (first == '>' && layout_.has_segments && !is_row_despite_mark(reader_.peek_line(), layout_)) {
        segment_ = trimmed(reader_.peek_line().substr(1));
        reader_.skip_line();
      } else if (first == '#' && !is_row_despite_mark(reader_.peek_line(), layout_)) {
        ++comment_lines_;
        reader_.skip_line();
      } else if (reader_.read_row(); !reader_.is_blank()) {
        if (!is_heading()) return true;
        ++comment_lines_;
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
  std::int64_t comment_lines() const { return comment_lines_; }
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

  // The header again, as in files that were joined, or a row of units such as "degrees_east".
  bool is_heading() const {
    const std::string_view first = reader_[layout_.geometry[0]];
    if (first.empty() || is_digit(first.back()) || (first.back() == ')' && layout_.geometry.size() == 1))
      return false;
    for (std::size_t index = 0; index < layout_.geometry.size(); ++index) {
      const std::size_t column = layout_.geometry[index];
      const bool is_name =
          layout_.has_header && lower_case(reader_[column]) == lower_case(layout_.names[column]);
      if (!is_name && !layout_.coordinates.is_unit(index, reader_[column])) return false;
    }
    return true;
  }

  const TextTable& table_;
  const TableLayout& layout_;
  RowReader reader_;
  std::optional<std::string_view> segment_;
  std::int64_t comment_lines_ = 0;
};

// Reads rows of points or arcs.
class CoordinateRows {
 public:
  CoordinateRows(const TextTable& table, std::span<const FieldType> types)
      : layout_(table.layout),
        missing_(table.job.options.nodata, layout_.decimal_mark),
        is_point_(layout_.geometry.size() == 2),
        has_positions_(is_position(layout_.geometry)),
        is_lonlat_(has_positions_ || is_lonlat_name(layout_.names[layout_.geometry[0]])),
        is_ais_(std::ranges::any_of(layout_.names,
                                    [](const std::string& name) { return lower_case(name) == "mmsi"; })),
        is_before_segments_(layout_.has_segments),
        builder_(table.job, table.plan, types, is_point_ ? GeometryKind::kPoints : GeometryKind::kLines) {}

  void add(std::int64_t fid, DataRows& row) {
    const std::optional<std::string_view> segment = row.take_segment();
    if (std::exchange(is_before_segments_, false) || segment) builder_.start_segment(segment.value_or(""));
    Numbers numbers{};
    const std::optional<std::size_t> unreadable =
        has_positions_ ? read_position(row, numbers) : read_coordinates(row, numbers);
    if (is_missing(row, numbers)) {
      if (!builder_.add_empty(fid, row)) ++without_geometry_;
    } else if (unreadable) {
      refuse(fid, row, explain(row, *unreadable));
    } else if (const std::optional<std::string> fault = orient(row, numbers)) {
      refuse(fid, row, *fault);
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

  // A row that --where leaves out may still settle an order.
  void pass_over(const DataRows& row) {
    Numbers numbers{};
    if (has_positions_) read_position(row, numbers);
    builder_.pass_over(row);
  }

  RawLayer finish() {
    RawLayer raw = builder_.finish();
    raw.orders.positions = std::move(position_clues_);
    raw.layer.omitted.without_geometry = without_geometry_;
    return raw;
  }

 private:
  using Numbers = std::array<double, 4>;

  // Each returns the first coordinate that is unreadable.
  std::optional<std::size_t> read_coordinates(const DataRows& row, Numbers& numbers) const {
    std::optional<std::size_t> unreadable;
    for (std::size_t index = layout_.geometry.size(); index-- > 0;) {
      const std::string_view cell = row.text(layout_.geometry[index]);
      if (layout_.decimal_mark == '.' && parse_plain_number(cell, numbers[index])) continue;
      const auto number = parse_coordinate(cell, axis_at(index), layout_.decimal_mark);
      numbers[index] = number.value_or(kMissing);
      if (!number) unreadable = index;
    }
    return unreadable;
  }

  std::optional<std::size_t> read_position(const DataRows& row, Numbers& numbers) {
    const std::string_view cell = row.text(layout_.geometry[0]);
    const std::optional<ParsedPosition> position = parse_position(cell);
    numbers = {kMissing, kMissing};
    if (!position) return 0;
    numbers = {position->second, position->first};
    if (layout_.position_order == CellOrder::kSwapped) std::swap(numbers[0], numbers[1]);
    if (layout_.position_order == CellOrder::kOpen) {
      if (!is_missing(row, numbers)) position_clues_.note(position->order, cell);
      return std::nullopt;
    }
    // Hemispheres that contradict the column's name.
    const bool is_against_name =
        position->order != CellOrder::kOpen && position->order != layout_.position_order;
    return is_against_name && std::ranges::any_of(cell, is_letter) ? std::optional<std::size_t>(0)
                                                                   : std::nullopt;
  }

  bool is_missing(const DataRows& row, const Numbers& numbers) const {
    // Some archives of AIS keep only one half of its "no position".
    const int ais_halves = int{numbers[0] == kAisNoPosition.lon} + int{numbers[1] == kAisNoPosition.lat};
    if (ais_halves > 0 && is_point_ && is_lonlat_ && (ais_halves == 2 || (is_ais_ && !has_positions_)))
      return true;
    if (has_positions_ && LonLat{numbers[1], numbers[0]} == kAisNoPosition) return true;
    // A nodata such as -99 is also a longitude, so a position is missing only if all of it is.
    if (!missing_.has_number(numbers[0])) return false;
    if (has_positions_ && !std::isnan(numbers[0])) return missing_.has_number(numbers[1]);
    return std::ranges::all_of(layout_.geometry,
                               [&](std::size_t column) { return missing_.has(row.text(column)); });
  }

  std::optional<std::string> orient(const DataRows& row, Numbers& numbers) const {
    const CoordinateColumns& coordinates = layout_.coordinates;
    for (std::size_t index = 0; !coordinates.is_plain() && index < layout_.geometry.size(); ++index) {
      const std::optional<std::size_t> hemisphere = coordinates.hemisphere_column(index);
      if (auto fault = coordinates.orient(index, row.text(layout_.geometry[index]),
                                          hemisphere ? row.text(*hemisphere) : "", numbers[index]))
        return fault;
    }
    return std::nullopt;
  }

  std::string explain(const DataRows& row, std::size_t index) const {
    const std::string_view cell = row.text(layout_.geometry[index]);
    const std::string column = in_quotes(layout_.names[layout_.geometry[index]]);
    if (cell.empty()) return fmt::format("column {} is empty", column);
    if (has_positions_) {
      return fmt::format("{} in column {} is not a position like {}", in_quotes(cell), column,
                         layout_.position_order == CellOrder::kSwapped ? "-12.5,48.5" : "48.5,-12.5");
    }
    return fmt::format("{} in column {} is not a {}{}5", in_quotes(cell), column,
                       axis_at(index) == Axis::kLongitude ? "longitude like -12" : "latitude like 48",
                       layout_.decimal_mark);
  }

  const TableLayout& layout_;
  MissingValues missing_;
  bool is_point_;
  bool has_positions_;
  bool is_lonlat_;
  bool is_ais_;
  OrderClues position_clues_;
  bool is_before_segments_;
  LayerBuilder builder_;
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
    if (const std::optional<TextFault> fault = is_read ? find_wkt_fault(cell) : std::nullopt) {
      refuse(fid, row, "in its WKT, " + fault->reason);
    } else if (is_read && trimmed(rest).empty()) {
      sorter_.add(fid, geometry.get(), row);
    } else {
      refuse(fid, row, in_quotes(cell) + " is not whole WKT, such as LINESTRING (0 0, 1 1)");
    }
  }

  void refuse(std::int64_t fid, const Record& row, const std::string& reason) {
    sorter_.refuse(fid, row, reason);
  }
  void pass_over(const DataRows& row) {
    sorter_.pass_over(row);
    const std::string_view cell = row.text(column_);
    const std::size_t open = cell.find('(');
    if (open != std::string_view::npos)
      sorter_.pass_over(lower_case(cell.substr(0, open)).find("point") != std::string::npos);
  }
  RawLayer finish() { return sorter_.finish(); }

 private:
  GdalSession session_;
  std::size_t column_;
  MissingValues missing_;
  GeometrySorter sorter_;
  std::string wkt_;
};

template <class Rows>
RawLayer read_rows(const TextTable& table, std::size_t begin, std::size_t end) {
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
    const auto meets = [&](Clause clause) {
      const auto& flags = table.met[clause];
      return !flags || (*flags)[static_cast<std::size_t>(fid - table.first_fid)] != 0;
    };
    row.meets_while = meets(kWhile);
    if (const std::optional<std::string> fault = row.find_fault()) {
      rows.refuse(fid, row, *fault);
    } else if (meets(kWhere)) {
      short_rows += row.is_short() ? 1 : 0;
      rows.add(fid, row);
    } else {
      rows.pass_over(row);
    }
  }
  RawLayer raw = rows.finish();
  raw.first_fid = table.first_fid;
  raw.end_fid = fid;
  raw.tally(Topic::kComments, row.comment_lines());
  raw.tally(Topic::kShortRows, short_rows);
  return raw;
}

}  // namespace

RawLayer read_chunk(const TextTable& table, std::size_t begin, std::size_t end) {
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
