// Which of a table's copied columns hold numbers. A column stays text until all of the input has been seen,
// since a stretch that has become numbers cannot go back: 1.50 would be 1.5.
#pragma once

#include <span>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// It is numeric if each cell is missing, or a number that loses nothing as one: 19.0 is, but 007 and +4412
// are codes.
ColumnType find_cell_type(const Field& texts, const MissingValues& missing, char decimal_mark);

// The type of two stretches of a column together.
ColumnType join_types(ColumnType a, ColumnType b);

// Gives the fields of those raw layers that have cell_types the type that suits all of the raw layers.
void type_cells(std::span<RawLayer> raws, int threads);

}  // namespace geoarc::io
