// Events: the places along a line where its relation to a polygon can change.
#pragma once

#include "kernels/contact/crossings.h"
#include "kernels/contact/meeting.h"
#include "kernels/zone/perturbation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

enum class EventKind : std::uint8_t {
  kToggle,        // The perturbed line passes into or out of the polygon, or starts in it.
  kOverlapStart,  // The line starts to run along an edge.
  kOverlapEnd,
  kPartStart,
  kPartEnd
};

// The point is the line's vertex a, the ring's vertex b inside arc a, or the crossing of arcs a and b.
enum class EventSite : std::uint8_t { kLineVertex, kRingVertex, kCrossing };

struct alignas(16) ClipEvent {
  std::uint64_t along;  // From vertex a, in units of 2^-55 degree (3e-12 m). 0 only at the vertex.
  VertexIndex a, b;     // Of the line and of the ring.
  std::uint32_t part, ring;
  EventSite site;
  EventKind kind;
};

inline constexpr int kAlongShift = 35;  // From ClipEvent::along to a FixedAngle.

GEOARC_INLINE std::uint64_t to_along(const Dd<double>& degrees) {
  return max<std::uint64_t>(static_cast<std::uint64_t>(to_fixed(degrees) >> kAlongShift), 1);
}

// Sorts along the lines. At one place, a part's start comes first, then the rings in their order, and a
// part's end last. Events with equal keys are at one point, and of one ring.
struct EventKey {
  GEOARC_INLINE SortKey operator()(const ClipEvent& event) const {
    constexpr std::uint64_t kLow31 = (std::uint64_t{1} << 31) - 1;
    std::uint64_t tie = (std::uint64_t{event.b} + 1) << 1 | (event.site == EventSite::kCrossing ? 1U : 0U);
    if (event.kind == EventKind::kPartStart) tie = 0;
    if (event.kind == EventKind::kPartEnd) tie = (std::uint64_t{1} << 33) - 1;
    return {std::uint64_t{event.a} << 32 | event.along >> 31, (event.along & kLow31) << 33 | tie};
  }
};

// A layer's arcs, from a table or else computed as needed, to the same bits.
struct ArcSource {
  LinesView lines;
  const Arc<double>* table;

  GEOARC_OUTLINE Arc<Lanes> gather(const VertexIndex* vertices, const std::uint32_t* parts) const {
    if (table != nullptr) return gather_arcs<Lanes>([&](int i) { return table + vertices[i]; });
    return compute_arcs<Lanes>(
        lines, [&](int i) { return vertices[i]; }, [&](int i) { return parts[i]; });
  }

  GEOARC_INLINE void fetch_ahead(VertexIndex vertex) const {
    if (table == nullptr) return prefetch(lines.vertices + vertex);
    const auto* const bytes = reinterpret_cast<const char*>(table + vertex);
    for (std::size_t at = 0; at < sizeof(Arc<double>); at += 64) prefetch(bytes + at);
  }
};

// The arcs of both layers for a lane group.
struct ArcsInLanes {
  Arc<Lanes> line, edge;

  template <class PairOf>
  static GEOARC_INLINE ArcsInLanes gather(const ArcSource& lines, const ArcSource& rings,
                                          const PairOf& pair_of) {
    VertexIndex vertices[2][kLanes];
    std::uint32_t parts[2][kLanes];
    for (int i = 0; i < kLanes; ++i) {
      const ArcPair pair = pair_of(i);
      vertices[0][i] = pair.a;
      vertices[1][i] = pair.b;
      parts[0][i] = pair.a_part;
      parts[1][i] = pair.b_part;
    }
    return {lines.gather(vertices[0], parts[0]), rings.gather(vertices[1], parts[1])};
  }
};

// Gives a toggle for each pair of arcs that cross, and the events of those where an end lies on the other
// arc.
struct FindEvents {
  ArcSource lines, rings;
  const ArcPair* pairs;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<ClipEvent>& events) const {
    const LaneGroup group(group_index, count);
    for (std::size_t i = group.first + kLanes;
         kLanes > 1 && i < min(group.first + 2 * std::size_t{kLanes}, count); ++i) {
      lines.fetch_ahead(pairs[i].a);
      rings.fetch_ahead(pairs[i].b);
    }
    const auto arcs = ArcsInLanes::gather(lines, rings, [&](int i) { return pairs[group.item(i)]; });
    const Straddle<Lanes> straddle(arcs.line, arcs.edge);
    for (unsigned rest = bits(straddle.is_endpoint_case()) & group.used(); rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      add_endpoint_case({pairs[group.item(i)], straddle.ends_on_circle(i)}, lane(arcs.line, i),
                        lane(arcs.edge, i), events);
    }
    unsigned crossing = bits(straddle.crosses()) & group.used();
    if (crossing == 0) return;
    const Dd<Lanes> along =
        degrees_to_crossing(arcs.line, straddle.a_start, crossing_of(arcs.line, arcs.edge, straddle.a_start));
    ClipEvent* out = events.claim(count_bits(crossing));
    for (; out != nullptr && crossing != 0; crossing &= crossing - 1) {
      const int i = lowest_bit(crossing);
      const ArcPair& pair = pairs[group.first + i];
      *out++ = {to_along(lane(along, i)), pair.a, pair.b, pair.a_part, pair.b_part, EventSite::kCrossing,
                EventKind::kToggle};
    }
  }

 private:
  // Where the arcs share a piece, all of it is in the zone, so the toggle may stand at its start.
  GEOARC_OUTLINE void add_endpoint_case(const EndpointCase& endpoint_case, const Arc<double>& line,
                                        const Arc<double>& edge, const Sink<ClipEvent>& events) const {
    const ArcPair& pair = endpoint_case.arcs;
    const Ends a = ends_of(lines.lines.line(pair.a_part), pair.a);
    const Ends b = ends_of(rings.lines.line(pair.b_part), pair.b);
    if (same_point(a.start, a.end) || same_point(b.start, b.end)) return;
    const Meeting meeting = meet(a, b, endpoint_case.ends_on_circle);
    const bool toggles = crosses_once_perturbed(line, edge);
    if (!toggles && !meeting.is_piece()) return;
    ClipEvent from = event_at(pair, meeting.from, a, b);
    if (toggles) events.push(from);
    if (!meeting.is_piece()) return;
    ClipEvent to = event_at(pair, meeting.to, a, b);
    from.kind = EventKind::kOverlapStart;
    to.kind = EventKind::kOverlapEnd;
    if (to.a == from.a) to.along = max(to.along, from.along + 1);
    events.push(from);
    events.push(to);
  }

  static GEOARC_OUTLINE ClipEvent event_at(const ArcPair& pair, const Spot& spot, const Ends& a,
                                           const Ends& b) {
    ClipEvent event{0, pair.a, pair.b, pair.a_part, pair.b_part, EventSite::kLineVertex, EventKind::kToggle};
    if (spot.on_a == Site::kEnd) ++event.a;
    if (spot.on_a != Site::kInside) return event;
    if (spot.on_b == Site::kEnd) ++event.b;
    event.site = EventSite::kRingVertex;
    event.along = to_along(degrees_between(a.start, position_at(spot, a, b)));
    return event;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
