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

// A range of a table is read with this much of what follows, which tells whether a row is the last.
inline constexpr std::size_t kLongestTail = 16;

struct TextTable {
  const FileJob& job;
  std::string_view text;
  TableLayout layout;
  std::size_t end = 0;  // Of the rows to read, which start at layout.body.
  std::int64_t first_fid = 1;
  ColumnPlan plan{};
  std::optional<BigVector<std::uint8_t>> selected{};  // For each row, whether it meets --where.
};

// Both throw QuoteError. A chunk's fids count on from first_fid.
Piece read_chunk(const TextTable& table, std::size_t begin, std::size_t end);
std::vector<Field> read_text_columns(const TextTable& table, std::span<const std::size_t> columns,
                                     std::size_t& rows);

}  // namespace geoarc::io
