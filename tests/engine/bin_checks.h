#pragma once

#include "geoarc/bin.h"
#include "oracle/grid.h"
#include "support/tolerance.h"

namespace geoarc::test {

inline oracle::RowAndColumn row_and_column(const Grid& grid, CellId cell) {
  return {grid.place(cell).row, grid.place(cell).column};
}

inline bool same_cells(const Cells& a, const Cells& b) {
  return same_bits(a.id, b.id) && same_bits(a.count, b.count) && same_bits(a.sum, b.sum) &&
         same_bits(a.mean, b.mean) && same_bits(a.min, b.min) && same_bits(a.max, b.max) &&
         same_bits(a.length_m, b.length_m) && same_bits(a.duration_s, b.duration_s);
}

}  // namespace geoarc::test
