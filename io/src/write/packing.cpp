#include "io/src/write/packing.h"

#include <algorithm>

#include "io/src/write/sink.h"

namespace geoarc::io {

void pack_table(const Table& batch, const Output& output, const std::function<void(std::string_view)>& take) {
  take(to_bytes(std::size_t{0}) + to_bytes(batch));
  if (batch.rows() == 0) return;
  std::string bytes;
  if (table_format(output).is_csv()) {
    return format_csv_rows(output, batch, [&](std::string_view text, std::size_t rows) {
      take(bytes.assign(to_bytes(rows), 0).append(text));
    });
  }
  const std::size_t block_rows = rows_per_block(batch, true);
  Block block;
  for (std::size_t first = 0; first < batch.rows(); first += block_rows) {
    batch.fill(first, std::min(block_rows, batch.rows() - first), true, block);
    bytes = to_bytes(block.rows);
    pack(bytes, block.cells);
    pack(bytes, block.shapes);
    take(bytes);
  }
}

Table unpack_cells(const Table& schema, std::size_t rows, ByteReader& pack) {
  Block unpacked{0, rows, schema.headings().size(), {}, {}};
  unpack(pack, unpacked.cells);
  unpack(pack, unpacked.shapes);
  Table table = schema.without_columns(rows);
  const Block& block = table.keep(std::move(unpacked));
  table.add_group(schema.headings(),
                  [&block](std::size_t row, Cell* cells) { std::ranges::copy(block.row(row), cells); });
  if (!block.shapes.empty())
    table.set_shapes(schema.shape_type(),
                     [&block](std::size_t row, Shape& shape) { shape = block.shapes[row]; });
  return table;
}

}  // namespace geoarc::io
