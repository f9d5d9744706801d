// Points to sort keys.
#pragma once

#include "kernels/grid/cells.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A point's key is its cell's id; the grid's size if it is outside the box; and one more if it is refused.
struct PointKeys {
  GridView grid;
  const LonLat* points;
  std::size_t count;

  // Stores kLanes keys. Those of 32 bits must stay below 2^31.
  template <class Key>
  GEOARC_INLINE void operator()(std::size_t group_index, Key* keys) const {
    const LaneGroup group(group_index, count);
    Lanes lon;
    Lanes lat;
    if (group.count == kLanes) {
      gather_pairs([&](int i) { return &points[group.first + i].lon; }, lon, lat);
    } else {
      gather_pairs([&](int i) { return &points[group.item(i)].lon; }, lon, lat);
    }
    Lanes column = grid.from_box(grid.column_of(lon));
    Lanes row = grid.row_of(lat) - grid.first_row;
    const MaskOf<Lanes> valid = in_range(lon, lat, grid.unit);
    const MaskOf<Lanes> inside = valid & (column < grid.columns) & (row >= 0.0) & (row < grid.rows);
    column = select(inside, column, select(valid, Lanes(0.0), Lanes(1.0)));
    row = select(inside, row, Lanes(grid.rows));
    if constexpr (sizeof(Key) == 4) {
      const auto narrow = convert<std::int32_t>(mul_add(row, Lanes(grid.columns), column));
      GEOARC_UNROLL for (int i = 0; i < kLanes; ++i) keys[i] = lane(narrow, i);
    } else {
      GEOARC_UNROLL for (int i = 0; i < kLanes; ++i) keys[i] = grid.id(lane(column, i), lane(row, i));
    }
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
