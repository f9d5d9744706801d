// A grid of meridians and parallels. docs/bin.md defines its cells.
#pragma once

#include <array>
#include <cstdint>

#include "geoarc/geometry.h"

namespace geoarc {

inline constexpr double kMinCellDeg = 1e-6;
inline constexpr double kMaxCellDeg = 180;

// In degrees. If west is greater than east, or east than 180, it spans the antimeridian.
struct Box {
  double west = -180;
  double south = -90;
  double east = 180;
  double north = 90;
};

// Columns count east from longitude -180, and rows north from latitude -90.
struct CellPlace {
  std::int64_t column = 0;
  std::int64_t row = 0;
  friend bool operator==(const CellPlace&, const CellPlace&) = default;
};

// A grid's own numbering of its cells: row by row from the south, each from the west side of its box.
using CellId = std::uint64_t;

// All whole numbers. A cell's side is numerator / denominator degrees.
struct GridLayout {
  double numerator = 1, denominator = 1;
  double globe_columns = 0, globe_rows = 0;
  double first_column = 0, first_row = 0, columns = 0, rows = 0;  // Of the cells in the box.
  friend bool operator==(const GridLayout&, const GridLayout&) = default;
};

// Cells start at -180, -90 and hold their west and south edges. `cell_deg` stands for the simplest fraction
// that rounds to it, and a coordinate that is the double nearest to an edge lies on that edge.
class Grid {
 public:
  // It has the cells that overlap the box, whole. Throws UsageError.
  explicit Grid(double cell_deg, const Box& box = {});

  double cell_deg() const { return layout_.numerator / layout_.denominator; }
  Box box() const;  // Widened to whole cells. Its east is greater than its west.
  std::uint64_t size() const {
    return static_cast<std::uint64_t>(layout_.columns) * static_cast<std::uint64_t>(layout_.rows);
  }
  const GridLayout& layout() const { return layout_; }

  // Where the side does not divide the globe, the last column ends at 180 and the last row at the pole.
  CellPlace place(CellId cell) const;
  LonLat centre(CellId cell, AngleUnit unit = AngleUnit::kDegrees) const;
  std::array<LonLat, 2> corners(CellId cell,
                                AngleUnit unit = AngleUnit::kDegrees) const;  // South-west, north-east.
  double area_m2(CellId cell, double radius_m = kEarthRadiusM) const;
  double area_m2(CellId cell, const Sphere& sphere) const;

  friend bool operator==(const Grid&, const Grid&) = default;

 private:
  GridLayout layout_;
};

}  // namespace geoarc
