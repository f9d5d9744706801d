// Rows as bytes, which one process makes and another writes.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "engine/src/table/bytes.h"
#include "geoarc/io/write.h"

namespace geoarc::io {

// Does what it can of writing a batch to this output. Each pack starts with its number of rows. The first has
// none, and holds the schema.
void pack_table(const Table& batch, const Output& output, const std::function<void(std::string_view)>& take);

// Takes those packs in order, and returns how many rows this one held.
std::size_t write_pack(TableWriter& writer, std::string_view pack);

// Makes the text on the output's threads, and hands it over in order, with the number of rows in each piece.
void format_csv_rows(const Output& output, const Table& batch,
                     const std::function<void(std::string_view, std::size_t)>& take);

// Its text refers to the pack.
Table unpack_cells(const Table& schema, std::size_t rows, ByteReader& pack);

}  // namespace geoarc::io
