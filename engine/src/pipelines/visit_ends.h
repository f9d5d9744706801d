// A visit's entry and exit, from their marks.
#pragma once

#include "engine/src/pipelines/zone_marks.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

GEOARC_OUTLINE Dd<Lanes> degrees_apart(const Vec3<Dd<Lanes>>& from, const Vec3<Dd<Lanes>>& to) {
  return atan2_degrees(norm(cross(from, to)), dot(from, to));
}

template <class Holds>
GEOARC_INLINE MaskOf<Lanes> lanes_where(const Holds& holds) {
  return from_lanes<Lanes>([&](int i) { return holds(i) ? 1.0 : 0.0; }) > 0.0;
}

// Marks as points, from the input degrees. Differences of distances along a long arc would not give a short
// visit's length to its last bit.
struct MarkPoints {
  const Mark* marks[kLanes];
  Vec3<Dd<Lanes>> point, arc_end;
  Dd<Lanes> degrees_along;
  Lanes lon, lat;  // Of crossings.

  GEOARC_OUTLINE void compute(const MarksView& view, AngleUnit unit) {
    const auto arcs = ArcsInLanes::gather(view.lines, view.rings, [&](int i) {
      return ArcPair{marks[i]->a, marks[i]->b, marks[i]->part, marks[i]->ring};
    });
    const MaskOf<Lanes> at_vertex = lanes_where([&](int i) { return marks[i]->where == Where::kVertex; });
    const MaskOf<Lanes> at_corner = lanes_where([&](int i) { return marks[i]->where == Where::kCorner; });
    point = crossing_of(arcs.line, arcs.edge, Offset<Lanes>(arcs.edge, arcs.line.start));
    point = select(at_vertex, arcs.line.start, select(at_corner, arcs.edge.start, point));
    arc_end = arcs.line.end;
    degrees_along = select(at_vertex, widen(Lanes(0.0)), degrees_apart(arcs.line.start, point));
    const Position<Lanes> at = position_of(point);
    lon = angle_in(unit, at.lon);
    lat = angle_in(unit, at.lat);
  }
};

struct EndColumns {
  std::int64_t* vertex;
  double *fraction, *lon, *lat;
  bool is_entry;

  EndColumns(Executor& exec, std::size_t rows, bool entry, VisitEnds& ends)
      : vertex((ends.vertex = exec.allocate<std::int64_t>(rows)).data()),
        fraction((ends.fraction = exec.allocate<double>(rows)).data()),
        lon((ends.lon = exec.allocate<double>(rows)).data()),
        lat((ends.lat = exec.allocate<double>(rows)).data()),
        is_entry(entry) {}

  GEOARC_INLINE void write(std::size_t row, const MarksView& view, const MarkPoints& points, int i,
                           AngleUnit unit) const {
    const Mark& mark = *points.marks[i];
    const FixedAngle* const before = view.lengths_before + mark.a;
    const bool at_vertex = mark.where == Where::kVertex;
    vertex[row] = at_vertex ? outermost_repeat(view, mark) : mark.a;
    fraction[row] =
        at_vertex ? 0 : min(lane(points.degrees_along.hi, i) / to_degrees(before[1] - before[0]).hi, 1.0);
    LonLat at{lane(points.lon, i), lane(points.lat, i)};
    if (at_vertex) at = coordinates_in(unit, view.lines.lines.line(mark.part)[vertex[row]]);
    if (mark.where == Where::kCorner) at = coordinates_in(unit, view.rings.lines.line(mark.ring)[mark.b]);
    lon[row] = at.lon;
    lat[row] = at.lat;
  }

 private:
  // A vessel that lies still on the boundary is inside from its first fix there to its last.
  GEOARC_INLINE VertexIndex outermost_repeat(const MarksView& view, const Mark& mark) const {
    const Line line = view.lines.lines.line(mark.part);
    const VertexIndex arc = is_entry ? line.last_arc_until(mark.a) : line.first_arc_from(mark.a);
    if (is_entry) return arc == kNoVertex ? line.first : arc + 1;
    return arc == kNoVertex ? line.last : arc;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
