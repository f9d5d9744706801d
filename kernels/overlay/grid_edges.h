// An edge as a curve over longitude, and where it crosses a grid's parallels.
//
// The part of a cell that a feature covers is an integral over longitude, of how much of the cell's height
// lies south of each edge. That is continuous in the edges, so a cut that rounding puts a little off changes
// the area by as little, and vertices on the grid's lines need no rule. Edges along meridians count for
// nothing.
#pragma once

#include "kernels/overlay/grid_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

enum class EdgeShape : std::uint8_t { kArc, kParallel, kAtNorthPole, kAtSouthPole };

// Its latitude turns at most once, at an apex. So three rows tell which parallels it crosses, and in what
// order.
struct GridEdge {
  GridLongitude from, to;
  Dd<double> span_deg;  // Eastwards.
  int first_row, apex_row, last_row;
  EdgeShape shape;

  GEOARC_INLINE int first_leg() const { return abs(apex_row - first_row); }
  GEOARC_INLINE int parallels() const { return first_leg() + abs(last_row - apex_row); }
  GEOARC_INLINE int row_after(int crossed) const {
    if (crossed <= first_leg()) return first_row + (apex_row > first_row ? crossed : -crossed);
    return apex_row + (last_row > apex_row ? crossed - first_leg() : first_leg() - crossed);
  }
};

// The row of an arc's furthest point to the north or south, where that is not an end. It may err outwards,
// since two cuts that are not due fall together.
GEOARC_OUTLINE int row_of_apex(const LonLatGridView& grid, const Vec3<double>& normal, bool is_north) {
  constexpr double kMarginDeg = 1e-12;
  const double height = sqrt(normal.x * normal.x + normal.y * normal.y);
  const double lat = atan2_degrees(widen(height), widen(abs(normal.z))).hi + kMarginDeg;
  return grid.row_of(widen(is_north ? lat : -lat));
}

// An arc to, from or over a pole runs along meridians, and changes longitude at the pole. `points` has the
// ends' unit vectors.
GEOARC_INLINE GridEdge plan_grid_edge(const LonLatGridView& grid, const Position<double>& from,
                                      const Position<double>& to, const Vec3<Dd<double>>* points,
                                      bool is_parallel) {
  const auto place = [&](const Dd<double>& lon) {
    GridLongitude at = grid.place(lon - widen(grid.west_deg));
    while (at.column < 0) at.column += grid.period;
    while (at.column >= grid.period) at.column -= grid.period;
    return at;
  };
  GridEdge edge{
      place(from.lon), place(to.lon), {}, 0, 0, 0, is_parallel ? EdgeShape::kParallel : EdgeShape::kArc};
  edge.span_deg = edge.to.east_deg - edge.from.east_deg;
  if (is_below(widen(180.0), abs(edge.span_deg))) {
    const int turns = edge.span_deg.hi > 0 ? -1 : 1;
    edge.span_deg = edge.span_deg + widen(360.0 * turns);
    edge.to.column += turns * grid.period;
  }
  const auto is_pole = [](const Dd<double>& lat) { return abs(lat.hi) == 90 && lat.lo == 0; };
  if (is_pole(from.lat) || is_pole(to.lat) || (widen(180.0) - abs(edge.span_deg)).hi < 0x1p-84) {
    const bool is_north = from.lat.hi + to.lat.hi > 0;
    edge.shape = is_north ? EdgeShape::kAtNorthPole : EdgeShape::kAtSouthPole;
    edge.first_row = edge.apex_row = edge.last_row = is_north ? grid.rows : grid.row_of(widen(-90.0));
    return edge;
  }
  edge.first_row = grid.row_of(from.lat);
  edge.apex_row = edge.last_row = grid.row_of(to.lat);
  if (is_parallel) return edge;
  const Vec3<double> start = rounded(points[0]);
  const Vec3<double> end = rounded(points[1]);
  const Vec3<double> normal = cross(start, rounded(points[1] - points[0]));
  const bool starts_north = normal.x * start.y > normal.y * start.x;
  if (starts_north == (normal.x * end.y > normal.y * end.x)) return edge;
  const int apex = row_of_apex(grid, normal, starts_north);
  edge.apex_row = starts_north ? max(apex, max(edge.first_row, edge.last_row))
                               : min(apex, min(edge.first_row, edge.last_row));
  return edge;
}

// The area between an edge and the south pole in spheres, to 1e-7, and positive for an eastward edge.
GEOARC_INLINE double rough_area_to_south(const GridEdge& edge, const Vec3<Dd<double>>* points) {
  constexpr double kTwoPi = 6.283185307179586;
  const Vec3<double> a = rounded(points[0]);
  const Vec3<double> b = rounded(points[1]);
  if (edge.shape == EdgeShape::kAtSouthPole) return 0;
  if (edge.shape == EdgeShape::kAtNorthPole) return edge.span_deg.hi / 360;
  if (edge.shape == EdgeShape::kParallel) return (1 + a.z) * edge.span_deg.hi / 720;
  const double size =
      ::atan2(abs(a.x * b.y - a.y * b.x), (1 - a.z) * (1 - b.z) + a.x * b.x + a.y * b.y) / kTwoPi;
  return edge.span_deg.hi < 0 ? -size : size;
}

// The longitude in degrees at which the great circle with this normal, to its left, crosses a parallel
// northwards or southwards. If it does not reach the parallel, that is its apex.
template <class T>
GEOARC_KERNEL Dd<T> longitude_at_parallel(const Vec3<Dd<T>>& normal, const Dd<T>& lat,
                                          const MaskOf<T>& northwards) {
  const SinCos<T> parallel = sin_cos(lat);
  const Dd<T> inward = -(normal.z * parallel.sin);
  const Dd<T> square =
      (normal.x * normal.x + normal.y * normal.y) * (parallel.cos * parallel.cos) - inward * inward;
  const Dd<T> size = sqrt(select(square.hi > 0.0, square, widen(T(0.0))));
  const Dd<T> sideways = select(northwards, size, -size);
  return precise_atan2_degrees(inward * normal.y + sideways * normal.x,
                               inward * normal.x - sideways * normal.y);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
