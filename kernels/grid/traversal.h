// The cells that an arc traverses. Its longitude moves one way, and its latitude turns at most once, at an
// apex. So its ends and its apex say which meridians of the grid it crosses and which parallels, each in
// order.
//
// Columns and rows count from the box's corner. All longitudes outside the box count as one more column, and
// all latitudes outside it as the rows -1 and `rows`. So the parts of an arc out there take no work.
#pragma once

#include "kernels/grid/cells.h"
#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// After this many columns, an arc that goes on eastwards is back in the first.
GEOARC_INLINE int column_period(const GridView& grid) {
  return static_cast<int>(min(grid.columns + 1, grid.globe_columns));
}

// What is needed of an arc to place its crossings with meridians and parallels.
template <class T>
struct GridArc {
  Position<T> start;
  Dd<T> end_lat, span_deg;  // The span of longitude, and the heading's east, are not negative.
  SinCos<T> lat;            // Of the start.
  Heading<T> heading;       // Of length 1.

  // The derivative of z, the sine of the latitude, per radian along the arc, at its start.
  GEOARC_INLINE Dd<T> z_rate() const { return heading.north * lat.cos; }

  // The same where the great circle meets a parallel, squared; negative if it does not. The difference of
  // squares is exactly 0 on the start's own parallel, and keeps its accuracy at the equator and the poles.
  GEOARC_INLINE Dd<T> squared_z_rate(const SinCos<T>& parallel) const {
    const MaskOf<T> polar = abs(lat.sin.hi) > 0.7;
    const Dd<T> larger = select(polar, lat.cos, parallel.sin);
    const Dd<T> smaller = select(polar, parallel.cos, lat.sin);
    return z_rate() * z_rate() - (larger - smaller) * (larger + smaller);
  }
};

struct GridTraversal {
  GridArc<double> arc;
  FixedAngle length;
  int first_column, last_column, meridians;
  int first_row, apex_row, last_row;  // Without an apex, the last two are equal.
  int eastwards;                      // +1 or -1.
  bool has_apex, over_pole;           // Over a pole, it changes columns once.

  // How many parallels it crosses before its apex, and in all.
  GEOARC_INLINE int first_leg() const { return abs(apex_row - first_row); }
  GEOARC_INLINE int parallels() const { return first_leg() + abs(last_row - apex_row); }

  // Where it is once it has crossed this many meridians, or parallels.
  GEOARC_INLINE int column_after(int crossed, int period) const {
    if (crossed == meridians) return last_column;
    const int column = first_column + eastwards * crossed;
    return column < 0 ? column + period : column >= period ? column - period : column;
  }
  GEOARC_INLINE int row_after(int crossed) const {
    const int steps = crossed <= first_leg() ? crossed : 2 * first_leg() - crossed;
    const bool northwards = first_leg() > 0 ? apex_row > first_row : last_row < apex_row;
    return northwards ? first_row + steps : first_row - steps;
  }
};

// In [-180, 180], exactly.
template <class T>
GEOARC_INLINE Dd<T> degrees_east(const Dd<T>& from, const Dd<T>& to) {
  Dd<T> east = wrap_degrees(to - from);
  east.hi = select((abs(east.hi) == 180.0) & (east.hi * east.lo > 0.0), -east.hi, east.hi);
  return east;
}

// The row on the globe of an arc's northmost point, for `side` +1, or of its southmost, for -1. An apex
// within kNoGap of a parallel only touches it.
GEOARC_OUTLINE double row_of_apex(const GridView& grid, const GridArc<double>& arc, double side) {
  const Dd<double> height = sqrt(arc.lat.sin * arc.lat.sin + arc.z_rate() * arc.z_rate());
  const double lat_deg = side * atan2_degrees(height, arc.heading.east * arc.lat.cos).hi;
  const double nearest = round_even((lat_deg + 90) * grid.cells_per_deg);
  if (nearest < 1 || nearest >= grid.globe_rows) return nearest < 1 ? 0 : grid.globe_rows - 1;
  const SinCos<double> parallel = sin_cos(position(0.0, grid.edge(nearest, -90.0), grid.unit).lat);
  const double reach = side * parallel.sin.hi * parallel.cos.hi;
  const bool passes = reach <= 0 || arc.squared_z_rate(parallel).hi > 2 * kNoGap * reach;
  return passes == (side > 0) ? nearest : nearest - 1;
}

// `from` and `to` are the ends' columns. They count from the box's first, on round the whole globe.
GEOARC_INLINE void plan_columns(const GridView& grid, int from, int to, GridTraversal& traversal) {
  const auto globe = static_cast<int>(grid.globe_columns);
  const auto outside = static_cast<int>(grid.columns);
  traversal.first_column = min(from, outside);
  traversal.last_column = min(to, outside);
  const bool wraps = traversal.eastwards * (to - from) < 0;
  traversal.meridians = traversal.eastwards * (traversal.last_column - traversal.first_column) +
                        (wraps ? column_period(grid) : 0);
  if (traversal.over_pole) traversal.meridians = 1;
  // Longitudes 360 apart round differently. Ends on almost the same meridian can then get columns in the
  // wrong order, which would read as a trip round the globe.
  if (traversal.arc.span_deg.hi < 1e-12 && traversal.eastwards * (to - from) + (wraps ? globe : 0) > 1) {
    traversal.last_column = traversal.first_column;
    traversal.meridians = 0;
  }
}

// Calls store(lane, its GridTraversal) for the first `count` lanes.
template <class T, class Store>
GEOARC_INLINE void plan_traversals(const GridView& grid, const T& lon1, const T& lat1, const T& lon2,
                                   const T& lat2, int count, const Store& store) {
  const Position<T> from = position(lon1, lat1, grid.unit);
  const Position<T> to = position(lon2, lat2, grid.unit);
  const Separation<T> separation(from, to);
  const Dd<T> degrees = separation.degrees();
  const Heading<T> departure = separation.departure();
  Dd<T> size = sqrt(departure.east * departure.east + departure.north * departure.north);
  size.hi = max(size.hi, T(0x1p-500));
  const Heading<T> heading{normalized(abs(departure.east) / size), normalized(departure.north / size)};
  const T north_at_end = separation.arrival().north.hi / size.hi;
  const SinCos<T> lat = sin_cos(from.lat);
  const Dd<T> east = degrees_east(from.lon, to.lon);

  // An arc from or to a pole runs along the other end's meridian.
  const MaskOf<T> from_pole = (abs(from.lat.hi) == 90.0) & (from.lat.lo == 0.0);
  const MaskOf<T> to_pole = (abs(to.lat.hi) == 90.0) & (to.lat.lo == 0.0);
  const T columns[] = {grid.from_box(grid.column_of(select(from_pole, lon2, lon1))),
                       grid.from_box(grid.column_of(select(to_pole, lon1, lon2)))};
  const T rows[] = {grid.row_of(lat1), grid.row_of(lat2)};
  const unsigned at_pole = bits(from_pole | to_pole);
  const auto in_box = [&](double row) {
    return static_cast<int>(min(max(row - grid.first_row, -1.0), grid.rows));
  };

  for (int i = 0; i < count; ++i) {
    GridTraversal traversal;
    const GridArc<double> arc{lane(from, i),
                              lane(to.lat, i),
                              abs(lane(east, i)),
                              {lane(lat.sin, i), lane(lat.cos, i)},
                              {lane(heading.east, i), lane(heading.north, i)}};
    const bool has_pole = (at_pole >> i & 1U) != 0;
    traversal.arc = arc;
    traversal.length = to_fixed(lane(degrees, i));
    traversal.eastwards = lane(east.hi, i) < 0 ? -1 : 1;
    traversal.over_pole = !has_pole && arc.span_deg.hi == 180 && arc.span_deg.lo == 0;
    plan_columns(grid, static_cast<int>(lane(columns[0], i)), static_cast<int>(lane(columns[1], i)),
                 traversal);

    const double side = arc.heading.north.hi > 0 ? 1 : -1;
    traversal.has_apex =
        !has_pole && side * arc.heading.north.hi > kNoGap && side * lane(north_at_end, i) < -kNoGap;
    double apex_row = lane(rows[1], i);
    if (traversal.has_apex) {
      apex_row = side * max(side * row_of_apex(grid, arc, side),
                            max(side * lane(rows[0], i), side * lane(rows[1], i)));
    }
    traversal.first_row = in_box(lane(rows[0], i));
    traversal.apex_row = in_box(apex_row);
    traversal.last_row = in_box(lane(rows[1], i));
    store(i, traversal);
  }
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
