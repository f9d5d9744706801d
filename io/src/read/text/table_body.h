// Turns a table's rows into features.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/source/raw_layer.h"
#include "io/src/read/text/table_layout.h"

namespace geoarc::io {

// A range of a table is read with this much of what follows, which tells whether a row is the last.
inline constexpr std::size_t kLongestTail = 16;

struct TextTable {
  const ReadJob& job;
  std::string_view text;
  TableLayout layout;
  std::size_t end = 0;  // Of the rows to read, which start at layout.body.
  std::int64_t first_fid = 1;
  ColumnPlan plan{};
  ForEachClause<std::optional<BigVector<std::uint8_t>>> met{};  // For each row, where a condition is applied.
};

// Both throw QuoteError. A chunk's fids count on from first_fid.
RawLayer read_chunk(const TextTable& table, std::size_t begin, std::size_t end);
std::vector<Field> read_text_columns(const TextTable& table, std::span<const std::size_t> columns,
                                     std::size_t& rows);

}  // namespace geoarc::io
