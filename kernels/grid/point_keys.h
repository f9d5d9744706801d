// From points to the keys by which they are sorted into cells.
#pragma once

#include "kernels/grid/cells.h"
#include "kernels/simd/stream_pairs.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A point's key is its cell's id; the grid's size if it is outside the box; and one more if it is refused.
struct PointKeys {
  GridView grid;
  const LonLat* points;
  std::size_t count;

  PointKeys(const GridView& cells, const LonLat* first, std::size_t size)
      : grid(cells), points(first), count(size) {}

  // Stores kLanes keys. Those of 32 bits must stay below 2^31.
  template <class Key>
  GEOARC_INLINE void operator()(std::size_t group_index, Key* keys) const {
    const LaneGroup group(group_index, count);
    Lanes lon;
    Lanes lat;
    if (group.count == kLanes) {
      stream_pairs(&points[group.first].lon, lon, lat);
    } else {
      gather_pairs([&](int i) { return &points[group.item(i)].lon; }, lon, lat);
    }
    Lanes column;
    Lanes row;
    if (!find_roughly(lon, lat, column, row)) find_exactly(lon, lat, column, row);
    if constexpr (sizeof(Key) == 4) {
      const auto narrow = convert<std::int32_t>(mul_add(row, Lanes(grid.columns), column));
      GEOARC_UNROLL for (int i = 0; i < kLanes; ++i) keys[i] = lane(narrow, i);
    } else {
      GEOARC_UNROLL for (int i = 0; i < kLanes; ++i) keys[i] = grid.id(lane(column, i), lane(row, i));
    }
  }

 private:
  // The quick way, without a division. False if a point is too near a cell's edge, 180 or a pole for it.
  GEOARC_INLINE bool find_roughly(const Lanes& lon, const Lanes& lat, Lanes& column, Lanes& row) const {
    const Lanes east = mul_add(lon, Lanes(cells_per_unit_), Lanes(middle_column_));
    const Lanes north = mul_add(lat, Lanes(cells_per_unit_), Lanes(middle_row_));
    column = round_even(east);
    row = round_even(north);
    const Lanes reach = max(abs(lon), 2.0 * abs(lat));
    const MaskOf<Lanes> clear =
        (abs(east - column) < clear_) & (abs(north - row) < clear_) & (reach < reach_);
    if (bits(clear) != (1U << kLanes) - 1) return false;
    if (!is_globe_) place_in_box(column, row);
    return true;
  }

  GEOARC_INLINE void find_exactly(const Lanes& lon, const Lanes& lat, Lanes& column, Lanes& row) const {
    column = grid.column_of(lon);
    row = grid.row_of(lat);
    place_in_box(column, row);
    const MaskOf<Lanes> valid = in_range(lon, lat, grid.unit);
    column = select(valid, column, Lanes(1.0));
    row = select(valid, row, Lanes(grid.rows));
  }

  GEOARC_INLINE void place_in_box(Lanes& column, Lanes& row) const {
    column = grid.from_box(column);
    row = row - grid.first_row;
    const MaskOf<Lanes> inside = (column < grid.columns) & (row >= 0.0) & (row < grid.rows);
    column = select(inside, column, Lanes(0.0));
    row = select(inside, row, Lanes(grid.rows));
  }

  double cells_per_unit_ = grid.cells_per_deg * grid.unit_deg;
  // The column and row of the point 0 0, on a scale that has the cells' centres at whole numbers.
  double middle_column_ = 180 * grid.cells_per_deg - 0.5;
  double middle_row_ = 90 * grid.cells_per_deg - 0.5;
  // A point is surely in a cell if it is this near the centre. Roundings come to under 2^-50 of the globe's
  // width.
  double clear_ = 0.5 - 0x1p-48 * grid.globe_columns;
  // The last cell before 180 or the pole may be a little wider than the others, so the quick way stops short.
  double reach_ = (180 - 1e-5 / grid.cells_per_deg) / grid.unit_deg;
  bool is_globe_ =
      grid.first_column == 0 && grid.columns == grid.globe_columns && grid.rows == grid.globe_rows;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
