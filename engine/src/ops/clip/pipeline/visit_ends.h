// A visit's entry and exit, from their events.
#pragma once

#include "engine/src/ops/clip/pipeline/clip_events.h"
#include "engine/src/ops/clip/pipeline/geodesic_events.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

GEOARC_OUTLINE Dd<Lanes> degrees_apart(const Vec3<Dd<Lanes>>& from, const Vec3<Dd<Lanes>>& to) {
  return atan2_degrees(norm(cross(from, to)), dot(from, to));
}

template <class Holds>
GEOARC_INLINE MaskOf<Lanes> lanes_where(const Holds& holds) {
  return from_lanes<Lanes>([&](int i) { return holds(i) ? 1.0 : 0.0; }) > 0.0;
}

// Events as points, from the input degrees. Differences of distances along a long arc would not give a short
// visit's length to its last bit.
struct EventPoints {
  const ClipEvent* events[kLanes];
  Vec3<Dd<Lanes>> point, arc_end;
  Dd<Lanes> degrees_along;
  Lanes lon, lat;  // Of crossings.

  GEOARC_OUTLINE void compute(const EventsView& view, AngleUnit unit) {
    const MaskOf<Lanes> at_vertex =
        lanes_where([&](int i) { return events[i]->site == EventSite::kLineVertex; });
    // A line's own vertices need no edge, and the zones may have none.
    const bool needs_edges = count_bits(bits(at_vertex)) < kLanes;
    const auto arcs = ArcsInLanes::gather(view.lines, needs_edges ? view.rings : view.lines, [&](int i) {
      const ClipEvent& event = *events[i];
      return needs_edges ? ArcPair{event.a, event.b, event.part, event.ring}
                         : ArcPair{event.a, event.a, event.part, event.part};
    });
    const MaskOf<Lanes> at_ring_vertex =
        lanes_where([&](int i) { return events[i]->site == EventSite::kRingVertex; });
    point = crossing_of(arcs.line, arcs.edge, Offset<Lanes>(arcs.edge, arcs.line.start));
    point = select(at_vertex, arcs.line.start, select(at_ring_vertex, arcs.edge.start, point));
    arc_end = arcs.line.end;
    degrees_along = select(at_vertex, widen(Lanes(0.0)), degrees_apart(arcs.line.start, point));
    const Position<Lanes> at = position_of(point);
    lon = angle_in(unit, at.lon);
    lat = angle_in(unit, at.lat);
  }
};

// Each of these two computes the points of entries and exits. It returns the degrees from each entry to its
// exit, or to the end of its arc if that comes first.
struct EndsOnSphere {
  GEOARC_INLINE Dd<Lanes> operator()(const EventsView& view, AngleUnit unit, EventPoints& entry,
                                     EventPoints& exit) const {
    entry.compute(view, unit);
    exit.compute(view, unit);
    const MaskOf<Lanes> on_one_arc =
        lanes_where([&](int i) { return entry.events[i]->a == exit.events[i]->a; });
    return degrees_apart(entry.point, select(on_one_arc, exit.point, entry.arc_end));
  }
};

struct EndsOnGeodesics {
  ClipGeodesics geodesics;

  GEOARC_INLINE Dd<Lanes> operator()(const EventsView& view, AngleUnit unit, EventPoints& entry,
                                     EventPoints& exit) const {
    Dd<double> degrees[kLanes];
    const auto in_lanes = [&] { return gather_dd<Lanes>([&](int i) { return degrees + i; }); };
    const auto along = [](const ClipEvent* event) { return FixedAngle{event->along} << kAlongShift; };
    for (int end = 0; end < 2; ++end) {
      EventPoints& points = end == 0 ? entry : exit;
      for (int i = 0; i < kLanes; ++i) degrees[i] = to_degrees(along(points.events[i]));
      points.degrees_along = in_lanes();
      place_on_geodesics(geodesics, points.events, points.degrees_along, unit, points.lon, points.lat);
    }
    for (int i = 0; i < kLanes; ++i) {
      const FixedAngle* const before = view.lengths_before + entry.events[i]->a;
      const FixedAngle to =
          entry.events[i]->a == exit.events[i]->a ? along(exit.events[i]) : before[1] - before[0];
      degrees[i] = to_degrees(to > along(entry.events[i]) ? to - along(entry.events[i]) : 0);
    }
    return in_lanes();
  }
};

struct EndColumns {
  std::int64_t* vertex;
  double *fraction, *lon, *lat;
  bool is_entry;
  Kept kept;

  EndColumns(Executor& exec, std::size_t rows, bool entry, Kept of_rows, VisitEnds& ends)
      : vertex((ends.vertex = exec.allocate<std::int64_t>(rows)).data()),
        fraction((ends.fraction = exec.allocate<double>(rows)).data()),
        lon((ends.lon = exec.allocate<double>(rows)).data()),
        lat((ends.lat = exec.allocate<double>(rows)).data()),
        is_entry(entry),
        kept(of_rows) {}

  GEOARC_INLINE void write(std::size_t row, const EventsView& view, const EventPoints& points, int i,
                           AngleUnit unit) const {
    const ClipEvent& event = *points.events[i];
    const FixedAngle* const before = view.lengths_before + event.a;
    const bool at_vertex = event.site == EventSite::kLineVertex;
    vertex[row] = view.vertex_of_end(event, is_entry, kept);
    fraction[row] =
        at_vertex ? 0 : min(lane(points.degrees_along.hi, i) / to_degrees(before[1] - before[0]).hi, 1.0);
    LonLat at{lane(points.lon, i), lane(points.lat, i)};
    if (at_vertex) at = coordinates_in(unit, view.lines.lines.line(event.part)[vertex[row]]);
    if (event.site == EventSite::kRingVertex)
      at = coordinates_in(unit, view.rings.lines.line(event.ring)[event.b]);
    lon[row] = at.lon;
    lat[row] = at.lat;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
