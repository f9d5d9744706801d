#include "write/packing.h"

#include <algorithm>
#include <memory>
#include <variant>

#include "geoarc/io/write.h"
#include "write/sink.h"

namespace geoarc::io {
namespace {

enum class CellKind : std::uint8_t { kNull, kInteger, kReal, kText };

std::string pack_schema(const Table& table) {
  std::string pack;
  put_value(pack, std::size_t{0});
  put_value(pack, table.shape_type());
  put_array(pack, table.crs_wkt);
  put_value(pack, table.unit);
  for (const bool flag : {table.wkt_in_csv, table.has_z, table.has_m}) put_value(pack, flag);
  for (const Heading& heading : table.headings()) {
    put_array(pack, heading.name);
    put_value(pack, heading.type);
  }
  return pack;
}

void put_cell(std::string& pack, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell.value)) {
    put_value(pack, CellKind::kInteger);
    put_value(pack, *integer);
  } else if (const auto* real = std::get_if<double>(&cell.value)) {
    put_value(pack, CellKind::kReal);
    put_value(pack, *real);
  } else if (const auto* text = std::get_if<std::string_view>(&cell.value)) {
    put_value(pack, CellKind::kText);
    put_array(pack, *text);
  } else {
    put_value(pack, CellKind::kNull);
  }
}

Cell take_cell(ByteReader& pack) {
  switch (pack.value<CellKind>()) {
    case CellKind::kInteger: return pack.value<std::int64_t>();
    case CellKind::kReal: return pack.value<double>();
    case CellKind::kText: return pack.text();
    default: return {};
  }
}

Table like(const Table& schema, std::size_t rows) {
  Table table(rows);
  table.crs_wkt = schema.crs_wkt;
  table.unit = schema.unit;
  table.wkt_in_csv = schema.wkt_in_csv;
  table.has_z = schema.has_z;
  table.has_m = schema.has_m;
  return table;
}

}  // namespace

void pack_table(const Table& batch, const Output& output, const std::function<void(std::string_view)>& take) {
  take(pack_schema(batch));
  if (batch.rows() == 0) return;
  std::string pack;
  const auto start = [&](std::size_t rows) {
    pack.clear();
    put_value(pack, rows);
  };
  if (table_format(output).is_csv()) {
    return format_csv_rows(output, batch, [&](std::string_view text, std::size_t rows) {
      start(rows);
      take(pack.append(text));
    });
  }
  const std::size_t block_rows = rows_per_block(batch, true);
  Block block;
  std::string bytes;
  for (std::size_t first = 0; first < batch.rows(); first += block_rows) {
    batch.fill(first, std::min(block_rows, batch.rows() - first), true, block);
    start(block.rows);
    for (std::size_t row = 0; row < block.rows; ++row) {
      bytes.clear();
      for (const Cell& cell : block.row(row)) put_cell(bytes, cell);
      if (!block.shapes.empty()) put_shape(bytes, block.shapes[row]);
      put_array(pack, bytes);
    }
    take(pack);
  }
}

std::size_t first_row_bytes(std::string_view rows, bool is_csv) {
  if (!is_csv) return sizeof(std::size_t) + ByteReader(rows).value<std::size_t>();
  // A line break is text, not the row's end, after an odd number of quotes.
  std::size_t end = rows.find('\n');
  for (std::size_t quote = 0; (quote = rows.substr(0, end).find('"', quote)) != std::string_view::npos;) {
    quote = rows.find('"', quote + 1) + 1;
    if (quote > end) end = rows.find('\n', quote);
  }
  return end + 1;
}

Table unpack_schema(ByteReader& pack) {
  Table table;
  table.set_shapes(pack.value<ShapeType>(), {});
  table.crs_wkt = pack.text();
  table.unit = pack.value<AngleUnit>();
  for (bool* flag : {&table.wkt_in_csv, &table.has_z, &table.has_m}) *flag = pack.value<bool>();
  std::vector<Heading> headings;
  while (!pack.rest().empty()) headings.push_back({std::string(pack.text()), pack.value<FieldType>()});
  table.add_group(headings, [](std::size_t /*row*/, Cell* /*cells*/) {});
  return table;
}

Table unpack_cells(const Table& schema, std::size_t rows, ByteReader& pack) {
  const auto block = std::make_shared<Block>(Block{0, rows, schema.headings().size(), {}, {}});
  block->cells.reserve(rows * block->width);
  while (!pack.rest().empty()) {
    ByteReader row(pack.text());
    for (std::size_t column = 0; column < block->width; ++column) block->cells.push_back(take_cell(row));
    if (!row.rest().empty()) block->shapes.push_back(row.shape());
  }
  Table table = like(schema, rows);
  table.add_group(schema.headings(),
                  [block](std::size_t row, Cell* cells) { std::ranges::copy(block->row(row), cells); });
  if (block->shapes.empty()) return table;
  table.set_shapes(schema.shape_type(),
                   [block](std::size_t row, Shape& shape) { shape = block->shapes[row]; });
  return table;
}

}  // namespace geoarc::io
