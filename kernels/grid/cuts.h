// Where an arc crosses a grid's edges, and the pieces between. An arc's cuts are numbered: 0 is its start,
// then come its meridians in order, and then its parallels. Each cut begins one piece, so every cut and every
// piece is a work item of its own, however long the arc.
#pragma once

#include "kernels/grid/traversal.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

GEOARC_INLINE std::uint64_t cut_count(const GridTraversal& traversal) {
  return traversal.length == 0 ? 0 : std::uint64_t{1} + traversal.meridians + traversal.parallels();
}

// The meridian or parallel of one cut. Its members are doubles, so that they can be loaded into SIMD lanes.
struct CutEdge {
  double index = 0;         // Of the column or row on the globe whose west or south edge it is.
  double origin_deg = -90;  // -180 for a meridian.
  double direction = 0;     // +1 eastwards or northwards, -1 the other way, 0 over a pole.
  double may_be_start = 1, may_be_end = 1;  // Whether that end of the arc can be this cut: not past the apex.
};

GEOARC_INLINE CutEdge edge_of(const GridView& grid, const GridTraversal& traversal, int cut) {
  if (cut == 0) return {};
  if (cut <= traversal.meridians) {
    if (traversal.over_pole) return {.origin_deg = -180, .may_be_start = 0, .may_be_end = 0};
    const double column = grid.first_column + traversal.column_after(traversal.eastwards > 0 ? cut : cut - 1,
                                                                     column_period(grid));
    return {column < grid.globe_columns ? column : column - grid.globe_columns, -180,
            static_cast<double>(traversal.eastwards)};
  }
  const int crossed = cut - traversal.meridians;
  const int before = traversal.row_after(crossed - 1);
  const int after = traversal.row_after(crossed);
  const bool first_leg = crossed <= traversal.first_leg();
  return {grid.first_row + max(before, after), -90, static_cast<double>(after - before),
          first_leg ? 1.0 : 0.0, first_leg && traversal.has_apex ? 0.0 : 1.0};
}

// Degrees from the start to each lane's edge: 0 or 360 if that passes through the start or the end. A
// meridian and a parallel each take one sine and one arctangent, so lanes and warps can mix them.
template <class T, class ArcAt>
GEOARC_INLINE Dd<T> degrees_to_edges(const GridView& grid, const ArcAt& arc_at, const CutEdge* edges) {
#define GEOARC_GATHER(member) gather_dd<T>([&](int i) { return &arc_at(i)->member; })
  const GridArc<T> arc{{GEOARC_GATHER(start.lon), GEOARC_GATHER(start.lat)},
                       GEOARC_GATHER(end_lat),
                       GEOARC_GATHER(span_deg),
                       {GEOARC_GATHER(lat.sin), GEOARC_GATHER(lat.cos)},
                       {GEOARC_GATHER(heading.east), GEOARC_GATHER(heading.north)}};
#undef GEOARC_GATHER
  const auto of_edges = [&](double CutEdge::*member) {
    return from_lanes<T>([&](int i) { return edges[i].*member; });
  };
  const T origin_deg = of_edges(&CutEdge::origin_deg);
  const T direction = of_edges(&CutEdge::direction);
  const MaskOf<T> is_meridian = origin_deg == -180.0;
  const Dd<T> edge = position(grid.edge(of_edges(&CutEdge::index), origin_deg), T(0.0), grid.unit).lon;
  const Dd<T> east = degrees_east(arc.start.lon, edge);
  const Dd<T> ahead =
      select(direction == 0.0, widen(T(90.0)), Dd<T>{east.hi * direction, east.lo * direction});
  const SinCos<T> angle = sin_cos(select(is_meridian, ahead, edge));

  Dd<T> squared_z_rate = arc.squared_z_rate(angle);
  squared_z_rate = select(squared_z_rate.hi > 0.0, squared_z_rate, widen(T(0.0)));
  const Dd<T> z_speed = sqrt(squared_z_rate);
  const Dd<T> z_rate{z_speed.hi * direction, z_speed.lo * direction};
  const Dd<T> sine =
      select(is_meridian, arc.lat.cos * angle.sin, angle.sin * arc.z_rate() - z_rate * arc.lat.sin);
  const Dd<T> cosine =
      select(is_meridian, arc.heading.east * angle.cos + arc.heading.north * arc.lat.sin * angle.sin,
             z_rate * arc.z_rate() + angle.sin * arc.lat.sin);
  const Dd<T> degrees = atan2_degrees(normalized(abs(sine)), cosine);

  const T past_start =
      select(is_meridian, select(ahead.hi < -90.0, T(1.0), ahead.hi), abs((edge - arc.start.lat).hi));
  const T before_end = select(is_meridian, (arc.span_deg - abs(ahead)).hi, abs((edge - arc.end_lat).hi));
  const MaskOf<T> at_start = (past_start <= 0.0) & (of_edges(&CutEdge::may_be_start) > 0.0);
  const MaskOf<T> at_end = (before_end <= 0.0) & (of_edges(&CutEdge::may_be_end) > 0.0);
  return select(at_start, widen(T(0.0)), select(at_end, widen(T(360.0)), degrees));
}

// How many of the ascending cuts are less than `bound`.
GEOARC_INLINE int cuts_below(const FixedAngle* cuts, int count, FixedAngle bound) {
  if (count == 0 || cuts[0] >= bound) return 0;
  int last = 0;
  for (int half = count / 2; half > 0; count -= half, half = count / 2)
    last += cuts[last + half] < bound ? half : 0;
  return last + 1;
}

struct CellPiece {
  CellId cell;  // The grid's size if it is outside the box, or has no length.
  FixedAngle length;
};

GEOARC_INLINE CellId cell_in_box(const GridView& grid, int column, int row) {
  return column >= grid.columns || row < 0 || row >= grid.rows ? grid.size() : grid.id(column, row);
}

// The piece that begins at a cut. `cuts` has the arc's own, as lengths from its start. Those of a
// geodesic are off by up to `cut_noise`.
GEOARC_INLINE CellPiece piece_at(const GridView& grid, const GridTraversal& traversal, const FixedAngle* cuts,
                                 int cut, FixedAngle cut_noise) {
  const FixedAngle* const meridians = cuts + 1;
  const FixedAngle* const parallels = meridians + traversal.meridians;
  const FixedAngle begin = cuts[cut];
  const bool from_parallel = cut > traversal.meridians;
  // Of a meridian and a parallel at one place, the meridian comes first.
  const int columns = from_parallel ? cuts_below(meridians, traversal.meridians, begin + 1) : cut;
  const int rows =
      from_parallel ? cut - traversal.meridians : cuts_below(parallels, traversal.parallels(), begin);
  const FixedAngle to_meridian = columns < traversal.meridians ? meridians[columns] : traversal.length;
  const FixedAngle to_parallel = rows < traversal.parallels() ? parallels[rows] : traversal.length;
  const FixedAngle end = to_meridian < to_parallel ? to_meridian : to_parallel;

  // An arc through a cell's corner has two cuts there, which rounding parts by under 2^-62 of its length or
  // of a degree. The piece between them is dropped, as it would put the arc in a cell that it only touches.
  constexpr FixedAngle kDegree = FixedAngle{1} << 90;
  constexpr FixedAngle kNoGapUnits = FixedAngle{1} << 14;
  const bool cuts_corner = cut > 0 && end < traversal.length && from_parallel != (to_parallel < to_meridian);
  const FixedAngle noise = cuts_corner ? ((traversal.length < kDegree ? traversal.length : kDegree) >> 62) +
                                             kNoGapUnits + cut_noise
                                       : 0;

  if (end <= begin + noise) return {grid.size(), 0};
  return {cell_in_box(grid, traversal.column_after(columns, column_period(grid)), traversal.row_after(rows)),
          end - begin};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
