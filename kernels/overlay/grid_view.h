// A LonLatGrid as kernels see it. Here columns count east and rows north, however the caller numbers the
// cells.
#pragma once

#include "kernels/area/edge_area.h"

namespace geoarc {

// A double-double, which every back end can read.
struct AxisValue {
  double hi, lo;
};

struct GridShape {
  int columns, rows;
  int period;  // One more than the columns if they do not go all round: the rest counts as one.
  bool runs_west, runs_south;  // As the caller numbers the cells.
  double west_deg;
};

inline namespace GEOARC_TARGET {

// Requires normalized values.
GEOARC_INLINE bool is_below(const Dd<double>& a, const Dd<double>& b) {
  return (a.hi < b.hi) | ((a.hi == b.hi) & (a.lo < b.lo));
}

// A longitude on the way of an edge.
struct GridLongitude {
  Dd<double> east_deg;  // From the grid's west side, in [0, 360).
  int column;           // With a period added or taken away for each time that the edge has passed that side.
};

struct LonLatGridView : GridShape {
  const AxisValue* meridians;  // In degrees from the west side: period + 1 of them, from 0 to 360.
  const AxisValue* parallels;  // In degrees: rows + 1 of them.
  const AxisValue* sines;      // Of those.

  GEOARC_INLINE Dd<double> meridian(int column) const { return {meridians[column].hi, meridians[column].lo}; }
  GEOARC_INLINE Dd<double> sine(int row) const { return {sines[row].hi, sines[row].lo}; }

  // Of a longitude in degrees from the west side, which may be some turns out.
  GEOARC_INLINE GridLongitude place(const Dd<double>& east_deg) const {
    double turns = round_even(east_deg.hi * (1.0 / 360));
    Dd<double> wrapped = two_sum(east_deg.hi - 360 * turns, east_deg.lo);
    if (wrapped.hi < 0) {
      wrapped = wrapped + widen(360.0);
      --turns;
    }
    return {wrapped,
            min(last_up_to(meridians, period + 1, wrapped), period - 1) + period * static_cast<int>(turns)};
  }

  // From -1, south of the grid, to `rows`. A parallel belongs to the row north of it.
  GEOARC_INLINE int row_of(const Dd<double>& lat) const {
    return is_below(lat, {parallels[0].hi, 0}) ? -1 : last_up_to(parallels, rows + 1, lat);
  }

  GEOARC_INLINE std::uint32_t cell_at(int row, int column) const {
    return (runs_south ? rows - 1 - row : row) * columns + (runs_west ? columns - 1 - column : column);
  }

  GEOARC_INLINE Dd<double> width_deg(int column) const { return meridian(column + 1) - meridian(column); }

  // In spheres.
  GEOARC_INLINE Dd<double> area_of(int row, const Dd<double>& width) const {
    return area_under_parallel(sine(row + 1) - sine(row), width);
  }
  GEOARC_INLINE Dd<double> area_of(std::uint32_t cell) const {
    const auto y = static_cast<int>(cell / static_cast<std::uint32_t>(columns));
    const auto x = static_cast<int>(cell) - y * columns;
    return area_of(runs_south ? rows - 1 - y : y, width_deg(runs_west ? columns - 1 - x : x));
  }

 private:
  // Requires that the first of the values is not above the wanted one.
  static GEOARC_INLINE int last_up_to(const AxisValue* values, int count, const Dd<double>& wanted) {
    // Most grids are evenly spaced.
    const double part = (wanted.hi - values[0].hi) / (values[count - 1].hi - values[0].hi);
    int last = static_cast<int>(min(part, 1.0) * (count - 1));
    if (values[last].hi > wanted.hi || (last + 1 < count && values[last + 1].hi <= wanted.hi)) {
      last = 0;
      for (int half = count / 2; half > 0; count -= half, half = count / 2)
        last += half * static_cast<int>(values[last + half].hi <= wanted.hi);
    }
    while (last > 0 && is_below(wanted, {values[last].hi, values[last].lo})) --last;
    return last;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
