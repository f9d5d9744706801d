// Where an arc crosses a grid's edges, and the pieces between. An arc's cuts are numbered: 0 is its start,
// then come its meridians in order, and then its parallels. Each cut begins one piece, so every cut and every
// piece is a work item of its own, however long the arc.
#pragma once

#include "kernels/grid/passage.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

GEOARC_INLINE std::uint64_t cut_count(const Passage& passage) {
  return passage.length == 0 ? 0 : std::uint64_t{1} + passage.meridians + passage.parallels();
}

// The edge of one cut. Its members are doubles, for the sake of lanes.
struct CutEdge {
  double index = 0;         // Of the column or row on the globe whose west or south edge it is.
  double origin_deg = -90;  // -180 for a meridian.
  double way = 0;           // +1 eastwards or northwards, -1 the other way, 0 over a pole.
  double may_be_start = 1, may_be_end = 1;  // Not so for a parallel on the far side of the apex.
};

GEOARC_INLINE CutEdge edge_of(const GridView& grid, const Passage& passage, int cut) {
  if (cut == 0) return {};
  if (cut <= passage.meridians) {
    if (passage.over_pole) return {.origin_deg = -180, .may_be_start = 0, .may_be_end = 0};
    const double column =
        grid.first_column + passage.column_after(passage.eastwards > 0 ? cut : cut - 1, ring_size(grid));
    return {column < grid.globe_columns ? column : column - grid.globe_columns, -180,
            static_cast<double>(passage.eastwards)};
  }
  const int crossed = cut - passage.meridians;
  const int before = passage.row_after(crossed - 1);
  const int after = passage.row_after(crossed);
  const bool first_leg = crossed <= passage.first_leg();
  return {grid.first_row + max(before, after), -90, static_cast<double>(after - before),
          first_leg ? 1.0 : 0.0, first_leg && passage.has_apex ? 0.0 : 1.0};
}

// Degrees from the start to each lane's edge: 0 or 360 if that passes through the start or the end. A
// meridian and a parallel each take one sine and one arctangent, so lanes and warps can mix them.
template <class T, class CourseAt>
GEOARC_INLINE Dd<T> degrees_to_edges(const GridView& grid, const CourseAt& course_at, const CutEdge* edges) {
#define GEOARC_GATHER(member) gather_dd<T>([&](int i) { return &course_at(i)->member; })
  const GridCourse<T> course{{GEOARC_GATHER(start.lon), GEOARC_GATHER(start.lat)},
                             GEOARC_GATHER(end_lat),
                             GEOARC_GATHER(span_deg),
                             {GEOARC_GATHER(lat.sin), GEOARC_GATHER(lat.cos)},
                             {GEOARC_GATHER(heading.east), GEOARC_GATHER(heading.north)}};
#undef GEOARC_GATHER
  const auto of_edges = [&](double CutEdge::*member) {
    return from_lanes<T>([&](int i) { return edges[i].*member; });
  };
  const T origin_deg = of_edges(&CutEdge::origin_deg);
  const T way = of_edges(&CutEdge::way);
  const MaskOf<T> is_meridian = origin_deg == -180.0;
  const Dd<T> edge = position(grid.edge(of_edges(&CutEdge::index), origin_deg), T(0.0), grid.unit).lon;
  const Dd<T> east = degrees_east(course.start.lon, edge);
  const Dd<T> ahead = select(way == 0.0, widen(T(90.0)), Dd<T>{east.hi * way, east.lo * way});
  const SinCos<T> angle = sin_cos(select(is_meridian, ahead, edge));

  Dd<T> squared_climb = course.squared_climb(angle);
  squared_climb = select(squared_climb.hi > 0.0, squared_climb, widen(T(0.0)));
  const Dd<T> steepness = sqrt(squared_climb);
  const Dd<T> climb{steepness.hi * way, steepness.lo * way};
  const Dd<T> sine =
      select(is_meridian, course.lat.cos * angle.sin, angle.sin * course.climb() - climb * course.lat.sin);
  const Dd<T> cosine =
      select(is_meridian, course.heading.east * angle.cos + course.heading.north * course.lat.sin * angle.sin,
             climb * course.climb() + angle.sin * course.lat.sin);
  const Dd<T> degrees = atan2_degrees(normalized(abs(sine)), cosine);

  const T past_start =
      select(is_meridian, select(ahead.hi < -90.0, T(1.0), ahead.hi), abs((edge - course.start.lat).hi));
  const T before_end =
      select(is_meridian, (course.span_deg - abs(ahead)).hi, abs((edge - course.end_lat).hi));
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

// The piece that begins at a cut. `cuts` has the arc's own, as lengths from its start.
GEOARC_INLINE CellPiece piece_at(const GridView& grid, const Passage& passage, const FixedAngle* cuts,
                                 int cut) {
  const FixedAngle* const meridians = cuts + 1;
  const FixedAngle* const parallels = meridians + passage.meridians;
  const FixedAngle begin = cuts[cut];
  const bool from_parallel = cut > passage.meridians;
  // Of a meridian and a parallel at one place, the meridian comes first.
  const int columns = from_parallel ? cuts_below(meridians, passage.meridians, begin + 1) : cut;
  const int rows =
      from_parallel ? cut - passage.meridians : cuts_below(parallels, passage.parallels(), begin);
  const FixedAngle to_meridian = columns < passage.meridians ? meridians[columns] : passage.length;
  const FixedAngle to_parallel = rows < passage.parallels() ? parallels[rows] : passage.length;
  const FixedAngle end = to_meridian < to_parallel ? to_meridian : to_parallel;

  // An arc through a corner has two cuts there, a rounding apart: under 2^-62 of its length, or of a degree.
  constexpr FixedAngle kDegree = FixedAngle{1} << 90;
  constexpr FixedAngle kNoGapUnits = FixedAngle{1} << 14;
  const bool cuts_corner = cut > 0 && end < passage.length && from_parallel != (to_parallel < to_meridian);
  const FixedAngle noise =
      cuts_corner ? ((passage.length < kDegree ? passage.length : kDegree) >> 62) + kNoGapUnits : 0;

  const int column = passage.column_after(columns, ring_size(grid));
  const int row = passage.row_after(rows);
  if (end <= begin + noise || column >= grid.columns || row < 0 || row >= grid.rows) return {grid.size(), 0};
  return {grid.id(column, row), end - begin};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
