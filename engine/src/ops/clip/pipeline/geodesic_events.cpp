#include "engine/src/ops/clip/pipeline/geodesic_events.h"

#include "kernels/ellipsoid/arc_crossing.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct MoveEvents {
  ClipGeodesics geodesics;
  LinesView line_chords, ring_chords;
  ClipEvent* events;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    ClipEvent* const own = events + group.first;
    SourceArc a[kLanes];
    SourceArc b[kLanes];
    Position<double> vertices[kLanes];
    unsigned crossings = 0;
    unsigned at_vertices = 0;
    for (int i = 0; i < group.count; ++i) {
      ClipEvent& event = own[i];
      a[i] = geodesics.lines.source_of(event.a);
      b[i] = geodesics.rings.source_of(event.b);
      const bool is_of_line = event.site == EventSite::kLineVertex;
      if (event.site == EventSite::kCrossing) {
        crossings |= 1U << i;
      } else if (!is_of_line || a[i].chord != 0) {
        at_vertices |= 1U << i;
        vertices[i] =
            is_of_line ? line_chords.line(event.part)[event.a] : ring_chords.line(event.ring)[event.b];
        if (is_of_line || b[i].chord != 0)
          event.site = EventSite::kCrossing;  // The source has no vertex there.
      }
      event.a = a[i].vertex;
      event.b = b[i].vertex;
    }
    if (at_vertices != 0) measure(a, vertices, at_vertices, own);
    if (crossings == 0) return;
    const ArcCrossing<Lanes> found =
        crossing_of(geodesics.lines.in_lanes([&](int i) { return a[wanted_lane(crossings, i)]; }),
                    geodesics.rings.in_lanes([&](int i) { return b[wanted_lane(crossings, i)]; }));
    for (; crossings != 0; crossings &= crossings - 1) {
      const int i = lowest_bit(crossings);
      own[i].along = to_along(in_degrees(lane(found.along, i)));
      if ((bits(found.is_clear) >> i & 1U) == 0) settle(own[i]);
    }
  }

 private:
  GEOARC_OUTLINE void measure(const SourceArc* a, const Position<double>* vertices, unsigned lanes,
                              ClipEvent* own) const {
    const auto arcs = geodesics.lines.in_lanes([&](int i) { return a[wanted_lane(lanes, i)]; });
    const Position<Lanes> at{gather_dd<Lanes>([&](int i) { return &vertices[wanted_lane(lanes, i)].lon; }),
                             gather_dd<Lanes>([&](int i) { return &vertices[wanted_lane(lanes, i)].lat; })};
    const Dd<Lanes> along = in_degrees(arcs.length_to(arcs.arc_of(at)));
    for (; lanes != 0; lanes &= lanes - 1)
      own[lowest_bit(lanes)].along = to_along(lane(along, lowest_bit(lanes)));
  }

  GEOARC_OUTLINE void settle(ClipEvent& event) const {
    CrossingSearch search(geodesics.lines, geodesics.rings, event.a, event.b);
    search.run();
    event.a = search.arcs[0];
    event.b = search.arcs[1];
    event.along = to_along(in_degrees(search.crossing.along));
  }
};

}  // namespace

void move_to_geodesics(Executor& exec, const ClipGeodesics& geodesics, const LinesView& line_chords,
                       const LinesView& ring_chords, const Buffer<ClipEvent>& events) {
  exec.for_each(lane_groups(events.size()),
                MoveEvents{geodesics, line_chords, ring_chords, events.data(), events.size()}, kHeavyGrain);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
