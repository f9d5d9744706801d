// Rows as bytes, which one process makes and another writes.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "geoarc/io/bytes.h"
#include "geoarc/io/output.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

// A pack starts with its number of rows. One without any holds the schema.

// Gets the text of consecutive rows, and how many they are.
using TakeRows = std::function<void(std::string_view, std::size_t)>;

// Makes the text on the output's threads, and hands it over in order.
void format_csv_rows(const Output& output, const Table& batch, const TakeRows& take);

// Requires whole rows of a pack, and at least one.
std::size_t first_row_bytes(std::string_view rows, bool is_csv);

// A table without rows.
Table unpack_schema(ByteReader& pack);

// Its text refers to the pack.
Table unpack_cells(const Table& schema, std::size_t rows, ByteReader& pack);

}  // namespace geoarc::io
