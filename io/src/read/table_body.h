// Turns a table's rows into features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "read/fields.h"
#include "read/piece.h"
#include "read/table_layout.h"

namespace geoarc::io {

struct TextTable {
  const FileJob& job;
  std::string_view text;
  TableLayout layout;
  ColumnPlan plan;
  std::optional<BigVector<std::uint8_t>> selected{};  // For each row, whether it meets --where.
};

// What a stretch of the text held. Its fids count its own rows from 1.
struct Chunk {
  Piece piece;
  std::int64_t remarks = 0;     // Comments, units and repeated headers.
  std::int64_t short_rows = 0;  // With fewer cells than the table has columns.
};

// Both throw QuoteError.
Chunk read_chunk(const TextTable& table, std::size_t begin, std::size_t end);
std::vector<Field> read_text_columns(const TextTable& table, std::span<const std::size_t> columns,
                                     std::size_t& rows);

}  // namespace geoarc::io
