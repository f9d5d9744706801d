// From lines and zones to the events along the lines.
#pragma once

#include "engine/src/index/pipeline/zones.h"
#include "engine/src/ops/clip/jobs.h"
#include "kernels/zone/events.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The ranks of a part's first and last events.
struct PartEvents {
  std::uint32_t start, end;
};

// Later passes take the events by polygon or by zone, and so read this at random. It is small, to stay in the
// cache.
struct EventPlace {
  std::uint32_t part;
  std::uint32_t first_close;  // The first of the part's events that is under a micrometre before this one.
};

struct EventsView {
  ArcSource lines, rings;
  const RingOwner* owners;
  const FixedAngle* lengths_before;   // For each of the lines' vertices.
  const double* times;                // Likewise, or null.
  const ClipEvent* events = nullptr;  // In the order of EventKey. An event's rank is its index here.
  const EventPlace* places = nullptr;
  const PartEvents* parts = nullptr;  // Unset for a part without vertices.

  GEOARC_INLINE FixedAngle distance(std::size_t rank) const {
    return lengths_before[events[rank].a] + (FixedAngle{events[rank].along} << kAlongShift);
  }
  // Whether only noise, under a micrometre of the line, parts two events.
  GEOARC_INLINE bool are_close(std::size_t earlier, std::size_t later) const {
    return places[later].first_close <= earlier;
  }
  GEOARC_INLINE PartEvents part_of(std::size_t rank) const { return parts[places[rank].part]; }

  // The first of the line's vertices that is at the event or past it, and the last that is at it or before
  // it. Where a track lies still, those are the ends of its stay.
  GEOARC_INLINE VertexIndex first_vertex_from(const ClipEvent& event) const {
    if (event.site != EventSite::kLineVertex) return event.a + 1;
    const Line line = lines.lines.line(event.part);
    const VertexIndex arc = line.last_arc_until(event.a);
    return arc == kNoVertex ? line.first : arc + 1;
  }
  GEOARC_INLINE VertexIndex last_vertex_until(const ClipEvent& event) const {
    if (event.site != EventSite::kLineVertex) return event.a;
    const Line line = lines.lines.line(event.part);
    const VertexIndex arc = line.first_arc_from(event.a);
    return arc == kNoVertex ? line.last : arc;
  }

  // The vertex, or the one before, at which a stretch inside or outside the zones starts or ends. A stay on a
  // boundary is inside.
  GEOARC_INLINE VertexIndex vertex_of_end(const ClipEvent& event, bool is_entry, Kept kept) const {
    const bool ends_part = event.kind == EventKind::kPartStart || event.kind == EventKind::kPartEnd;
    const bool is_before_stay = kept == Kept::kInside || ends_part ? is_entry : !is_entry;
    return event.site == EventSite::kLineVertex && is_before_stay ? first_vertex_from(event)
                                                                  : last_vertex_until(event);
  }

  // A stretch that is as short as noise counts only if time passes between fixes in it.
  GEOARC_INLINE bool is_stretch(std::uint32_t entry, std::uint32_t exit, Kept kept) const {
    if (!are_close(entry, exit)) return true;
    const VertexIndex past_entry = events[entry].site == EventSite::kLineVertex ? 0 : 1;
    return times != nullptr && takes_time(vertex_of_end(events[entry], true, kept) + past_entry,
                                          vertex_of_end(events[exit], false, kept));
  }

  // False without times, and where one is NaN.
  GEOARC_INLINE bool takes_time(VertexIndex first, VertexIndex last) const {
    return times != nullptr && first < last && abs(times[last] - times[first]) > 0;
  }
};

struct ClipEvents {
  // Both indexes may gain parts that speed up the search. They must outlive this.
  ClipEvents(Executor& exec, IndexedLines& lines, std::span<const double> times, IndexedZones& zones,
             double radius_m, const ClipChords& chords);

  Buffer<const double> line_times;
  Buffer<Arc<double>> line_arcs;
  Buffer<ClipEvent> sorted;
  Buffer<EventPlace> places;
  Buffer<PartEvents> parts;
  Buffer<FixedAngle> lengths;
  EventsView view{};  // On an ellipsoid, of the chords' sources.
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
