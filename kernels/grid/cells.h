// Which cell a coordinate lies in. Columns and rows are whole numbers held in doubles.
#pragma once

#include "geoarc/grid.h"
#include "kernels/sphere/position.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A grid, for coordinates in one unit. An edge is a whole number of ticks, 1 / denominator degree each. Sums
// and products of ticks stay below 2^53, so they are exact whether fused or not.
struct GridView : GridLayout {
  AngleUnit unit;
  double unit_deg, cells_per_deg;

  GridView(const GridLayout& layout, AngleUnit coordinates)
      : GridLayout(layout),
        unit(coordinates),
        unit_deg(unit == AngleUnit::kDegrees ? 1 : degrees_per_radian().hi),
        cells_per_deg(denominator / numerator) {}

  GEOARC_INLINE std::uint64_t size() const { return id(0, rows); }
  GEOARC_INLINE CellId id(double column_in_box, double row_in_box) const {
    return static_cast<std::int64_t>(row_in_box) * static_cast<std::int64_t>(columns) +
           static_cast<std::int64_t>(column_in_box);
  }

  // The double nearest to that angle.
  template <class T>
  GEOARC_INLINE T coordinate(const T& ticks) const {
    if (unit == AngleUnit::kDegrees) return ticks / denominator;
    return angle_in(unit, widen(ticks) / widen(T(denominator)));
  }
  template <class T>
  GEOARC_INLINE T edge(const T& index, const T& origin_deg) const {
    return coordinate(mul_add(index, T(numerator), origin_deg * denominator));
  }

  // The column or row of an angle. An estimate picks the nearest edge, and an exact comparison the side of
  // it.
  template <class T>
  GEOARC_INLINE T index_of(const T& angle, const T& origin_deg, double count) const {
    const T nearest = round_even(mul_add(angle, T(unit_deg), -origin_deg) * cells_per_deg);
    return min(select(angle < edge(nearest, origin_deg), nearest - 1.0, nearest), T(count - 1));
  }

  // These count over the whole globe, from -180 and -90. They require coordinates in range.
  template <class T>
  GEOARC_INLINE T column_of(const T& lon) const {
    T origin_deg = -180.0;
    if (bits(abs(lon) * unit_deg > 179.999) != 0) {
      const T seam_deg = round_even((lon * unit_deg + 180.0) * (1.0 / 360)) * 360.0 - 180.0;
      origin_deg = select(lon < coordinate(seam_deg * denominator), seam_deg - 360.0, seam_deg);
    }
    return index_of(lon, origin_deg, globe_columns);
  }
  template <class T>
  GEOARC_INLINE T row_of(const T& lat) const {
    return max(index_of(lat, T(-90.0), globe_rows), T(0.0));
  }

  // Eastwards from the box's first column, round the globe.
  template <class T>
  GEOARC_INLINE T from_box(const T& column) const {
    return column - select(column < first_column, T(first_column - globe_columns), T(first_column));
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
