// Marks: the places along a line where its relation to a polygon can change.
#pragma once

#include "kernels/contact/crossings.h"
#include "kernels/contact/meeting.h"
#include "kernels/zone/nudge.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

enum class Role : std::uint8_t {
  kSwitch,  // The nudged line passes into or out of the polygon, or starts in it.
  kJoin,    // The line starts to run along an edge.
  kLeave,
  kPartStart,
  kPartEnd
};

// The point is the line's vertex a, the ring's vertex b inside arc a, or the crossing of arcs a and b.
enum class Where : std::uint8_t { kVertex, kCorner, kCrossing };

struct alignas(16) Mark {
  std::uint64_t along;  // From vertex a, in units of 2^-55 degree (3e-12 m). 0 only at the vertex.
  VertexIndex a, b;
  std::uint32_t part, ring;
  Where where;
  Role role;
};

inline constexpr int kAlongShift = 35;  // From Mark::along to a FixedAngle.

GEOARC_INLINE std::uint64_t to_along(const Dd<double>& degrees) {
  return max<std::uint64_t>(static_cast<std::uint64_t>(to_fixed(degrees) >> kAlongShift), 1);
}

// Along the lines, and then by zone. Marks with equal keys are at one point, and of one ring.
struct MarkKey {
  GEOARC_INLINE SortKey operator()(const Mark& mark) const {
    constexpr std::uint64_t kLow31 = (std::uint64_t{1} << 31) - 1;
    std::uint64_t tie = (std::uint64_t{mark.b} + 1) << 1 | (mark.where == Where::kCrossing ? 1U : 0U);
    if (mark.role == Role::kPartStart) tie = 0;
    if (mark.role == Role::kPartEnd) tie = (std::uint64_t{1} << 33) - 1;
    return {std::uint64_t{mark.a} << 32 | mark.along >> 31, (mark.along & kLow31) << 33 | tie};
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

struct MarkPairs {
  ArcSource lines, rings;
  const ArcPair* pairs;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Mark>& marks) const {
    const LaneGroup group(group_index, count);
    for (std::size_t i = group.first + kLanes;
         kLanes > 1 && i < min(group.first + 2 * std::size_t{kLanes}, count); ++i) {
      lines.fetch_ahead(pairs[i].a);
      rings.fetch_ahead(pairs[i].b);
    }
    const auto arcs = ArcsInLanes::gather(lines, rings, [&](int i) { return pairs[group.item(i)]; });
    const Straddle<Lanes> straddle(arcs.line, arcs.edge);
    for (unsigned rest = bits(straddle.grazes()) & group.used(); rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      mark_graze({pairs[group.item(i)], straddle.ends_on_circle(i)}, lane(arcs.line, i), lane(arcs.edge, i),
                 marks);
    }
    unsigned crossing = bits(straddle.crosses()) & group.used();
    if (crossing == 0) return;
    const Dd<Lanes> along =
        degrees_to_crossing(arcs.line, straddle.a_start, crossing_of(arcs.line, arcs.edge, straddle.a_start));
    Mark* out = marks.claim(count_bits(crossing));
    for (; out != nullptr && crossing != 0; crossing &= crossing - 1) {
      const int i = lowest_bit(crossing);
      const ArcPair& pair = pairs[group.first + i];
      *out++ = {to_along(lane(along, i)), pair.a,       pair.b, pair.a_part, pair.b_part,
                Where::kCrossing,         Role::kSwitch};
    }
  }

 private:
  // Where the arcs share a piece, all of it is in the zone, so the switch may stand at its start.
  GEOARC_OUTLINE void mark_graze(const Graze& graze, const Arc<double>& line, const Arc<double>& edge,
                                 const Sink<Mark>& marks) const {
    const ArcPair& pair = graze.arcs;
    const Ends a = ends_of(lines.lines.line(pair.a_part), pair.a);
    const Ends b = ends_of(rings.lines.line(pair.b_part), pair.b);
    if (same_point(a.start, a.end) || same_point(b.start, b.end)) return;
    const Meeting meeting = meet(a, b, graze.ends_on_circle);
    const bool switches = crosses_once_nudged(line, edge);
    if (!switches && !meeting.is_piece()) return;
    Mark from = mark_at(pair, meeting.from, a, b);
    if (switches) marks.push(from);
    if (!meeting.is_piece()) return;
    Mark to = mark_at(pair, meeting.to, a, b);
    from.role = Role::kJoin;
    to.role = Role::kLeave;
    if (to.a == from.a) to.along = max(to.along, from.along + 1);
    marks.push(from);
    marks.push(to);
  }

  static GEOARC_OUTLINE Mark mark_at(const ArcPair& pair, const Spot& spot, const Ends& a, const Ends& b) {
    Mark mark{0, pair.a, pair.b, pair.a_part, pair.b_part, Where::kVertex, Role::kSwitch};
    if (spot.on_a == Site::kEnd) ++mark.a;
    if (spot.on_a != Site::kInside) return mark;
    if (spot.on_b == Site::kEnd) ++mark.b;
    mark.where = Where::kCorner;
    mark.along = to_along(degrees_between(a.start, position_at(spot, a, b)));
    return mark;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
