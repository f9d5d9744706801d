// A table's columns and geometry as whole arrays, for those who keep a result in memory.
#pragma once

#include <vector>

#include "geoarc/io/table.h"

namespace geoarc::io {

// The rows of at least one table, which all have the same columns.
Table concatenate(std::vector<Table> tables);

// The columns of one of the table's groups. A null real is NaN, and times are reals.
std::vector<Field> to_fields(const Table& table, const Table::Group& group, int threads);

// Each row's geometry as well-known binary, in a field of text. A single line or polygon is not written as a
// multiple one.
Field to_wkb(const Table& table, int threads);

// Of a table of points. NaN where a row has none.
Column<LonLat> to_points(const Table& table, int threads);

// The vertices, offsets and roles of a layer with a feature for each row.
Layer to_shapes(const Table& table);

// Of a field of times that are reals. The least integer stands for null, as in NumPy.
BigVector<std::int64_t> microseconds_of(const Field& times);

}  // namespace geoarc::io
