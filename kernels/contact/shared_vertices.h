// Settles most pairs of arcs that have a vertex in common, as shared borders and networks do, by comparing
// coordinates and rough directions. The outcome is that of crossings.h and endpoint_cases.h, which get the
// rest.
#pragma once

#include "kernels/contact/meeting.h"
#include "kernels/executor/buffer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct StoredVertex {
  Lanes lon, lat;

  GEOARC_INLINE MaskOf<Lanes> is(const StoredVertex& other) const {
    return (lon == other.lon) & (lat == other.lat);
  }

  // Implies !same_point(): clear of the poles, and by a step that is neither tiny nor a whole turn.
  GEOARC_INLINE MaskOf<Lanes> is_surely_not(const StoredVertex& other, AngleUnit unit) const {
    const double near_pole = unit == AngleUnit::kDegrees ? 89.99 : 1.57;
    const Lanes east = abs(lon - other.lon);
    return (abs(lat) < near_pole) & ((abs(lat - other.lat) > 1e-15) | ((east > 1e-15) & (east < near_pole)));
  }
};

GEOARC_INLINE StoredVertex select(const MaskOf<Lanes>& first, const StoredVertex& a, const StoredVertex& b) {
  return {select(first, a.lon, b.lon), select(first, a.lat, b.lat)};
}

// Arcs with the vertices on either side. Beyond a part's end, its end repeats.
struct ArcSurroundings {
  StoredVertex before, start, end, after;
  unsigned cut_at_start = 0, cut_at_end = 0;  // Lanes where a section would be cut.

  template <class PairOf>
  GEOARC_INLINE ArcSurroundings(const LinesView& lines, const PairOf& pair_of, VertexIndex ArcPair::*vertex,
                                std::uint32_t ArcPair::*part, std::uint32_t longest_walk) {
    VertexIndex at[4][kLanes];
    GEOARC_UNROLL for (int i = 0; i < kLanes; ++i) {
      const VertexIndex arc = pair_of(i).*vertex;
      const Line line = lines.line(pair_of(i).*part);
      at[0][i] = arc - (arc > line.first ? 1 : 0);
      at[1][i] = arc;
      at[2][i] = line.end_of(arc);
      at[3][i] = line.end_of(at[2][i]);
      cut_at_start |= bits((arc & (longest_walk - 1)) == 0) << i;
      cut_at_end |= bits(((arc + 1) & (longest_walk - 1)) == 0) << i;
    }
    const auto gather = [&](int nth, StoredVertex& into) {
      gather_pairs([&](int i) { return &lines.vertices[at[nth][i]].lon; }, into.lon, into.lat);
    };
    gather(0, before);
    gather(1, start);
    gather(2, end);
    gather(3, after);
  }
};

// Chords from one vertex, and what is sure about two of them.
class ChordsFromVertex {
 public:
  GEOARC_INLINE ChordsFromVertex(const StoredVertex& hub, AngleUnit unit)
      : hub_(rough_vector(hub.lon, hub.lat, unit)), unit_(unit) {}

  GEOARC_INLINE Vec3<Lanes> chord_to(const StoredVertex& vertex) const {
    return rough_vector(vertex.lon, vertex.lat, unit_) - hub_;
  }

  struct Bearing {
    unsigned left, right, behind;  // Lanes.

    GEOARC_INLINE unsigned aside() const { return left | right; }
  };

  // Where `seen` points, to one who looks along `ahead`.
  GEOARC_INLINE Bearing bearing(const Vec3<Lanes>& ahead, const Vec3<Lanes>& seen) const {
    const Lanes tolerance = chord_tolerance(ahead, seen);
    const Lanes left = rough_dot(cross(hub_, ahead), seen);
    return {bits(left > tolerance), bits(left < -tolerance), bits(rough_dot(ahead, seen) < -tolerance)};
  }

 private:
  Vec3<Lanes> hub_;
  AngleUnit unit_;
};

// Requires layers in one unit.
struct SettleSharedVertices {
  LayerPair layers;
  const ArcPair* pairs;
  std::size_t count;
  std::uint32_t longest_walk;  // A power of two.
  bool wants_crossings, wants_touches;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<ArcPair>& unsettled,
                                const Sink<Contact>& contacts) const {
    const LaneGroup group(group_index, count);
    const auto pair_of = [&](int i) -> const ArcPair& { return pairs[group.item(i)]; };
    const ArcSurroundings a(layers.a, pair_of, &ArcPair::a, &ArcPair::a_part, longest_walk);
    const ArcSurroundings b(layers.b, pair_of, &ArcPair::b, &ArcPair::b_part, longest_walk);
    unsigned open = group.used() & ~inside_section(a, b);
    open &= ~owned_elsewhere(a, b, open);
    const unsigned junctions = open & bits(a.start.is(b.start) & !a.end.is(b.end));
    if (junctions != 0) open &= ~report_junctions(a, b, junctions, pairs + group.first, contacts);
    if (open == 0) return;
    for (ArcPair* out = unsettled.claim(count_bits(open)); out != nullptr && open != 0; open &= open - 1)
      *out++ = pair_of(lowest_bit(open));
  }

 private:
  // Lanes where both lines have this arc and the one before it. They are in the middle of an overlap, which
  // follow_section() follows from its start.
  GEOARC_INLINE unsigned inside_section(const ArcSurroundings& a, const ArcSurroundings& b) const {
    const unsigned along = bits(a.before.is(b.before) & a.start.is(b.start) & a.end.is(b.end));
    const unsigned against = bits(a.before.is(b.after) & a.start.is(b.end) & a.end.is(b.start));
    return bits(a.start.is_surely_not(a.before, layers.a.unit)) & ~a.cut_at_start &
           ((along & ~b.cut_at_start) | (against & ~b.cut_at_end));
  }

  // The arcs share only a vertex, which belongs to a later arc or to an overlap.
  GEOARC_INLINE unsigned owned_elsewhere(const ArcSurroundings& a, const ArcSurroundings& b,
                                         unsigned lanes) const {
    const AngleUnit unit = layers.a.unit;
    const MaskOf<Lanes> a_ends = a.end.is(b.start) | a.end.is(b.end);
    const MaskOf<Lanes> b_ends = b.end.is(a.start) | b.end.is(a.end);
    lanes &= bits((a_ends & a.end.is_surely_not(a.after, unit)) |
                  (b_ends & b.end.is_surely_not(b.after, unit)) | (a.start.is(b.start) & a.before.is(b.end)));
    if (lanes == 0) return 0;
    const ChordsFromVertex chords(select(a_ends, a.end, a.start), unit);
    const ChordsFromVertex::Bearing of_b = chords.bearing(chords.chord_to(select(a_ends, a.start, a.end)),
                                                          chords.chord_to(select(b_ends, b.start, b.end)));
    return lanes & (of_b.aside() | of_b.behind);
  }

  // Both lines pass through the arcs' start. Returns the lanes where all sides are clear.
  GEOARC_INLINE unsigned report_junctions(const ArcSurroundings& a, const ArcSurroundings& b, unsigned lanes,
                                          const ArcPair* first, const Sink<Contact>& contacts) const {
    const ChordsFromVertex chords(a.start, layers.a.unit);
    const Vec3<Lanes> back = chords.chord_to(b.before);
    const Vec3<Lanes> ahead = chords.chord_to(b.end);
    const ChordsFromVertex::Bearing turn = chords.bearing(ahead, back);
    lanes &= turn.aside();
    const auto is_left = [&](const StoredVertex& vertex) {
      const Vec3<Lanes> chord = chords.chord_to(vertex);
      const ChordsFromVertex::Bearing from_ahead = chords.bearing(ahead, chord);
      const ChordsFromVertex::Bearing from_back = chords.bearing(back, chord);
      lanes &= from_ahead.aside() & from_back.aside();
      return (from_ahead.left & from_back.right) | (turn.right & (from_ahead.left | from_back.right));
    };
    const unsigned ends_left = is_left(a.end);
    const unsigned crosses = ends_left ^ is_left(a.before);
    unsigned rest = lanes & ((wants_crossings ? crosses : 0) | (wants_touches ? ~crosses : 0));
    for (Contact* out = contacts.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      const int direction = (crosses >> i & 1U) == 0 ? 0 : ((ends_left >> i & 1U) != 0 ? 1 : -1);
      *out++ = {0,
                coordinates_in(layers.result_unit, position(layers.a.vertices[first[i].a], layers.a.unit)),
                first[i].a,
                first[i].b,
                0,
                direction != 0 ? ContactKind::kCross : ContactKind::kTouch,
                {Site::kStart, Site::kStart},
                static_cast<std::int8_t>(direction)};
    }
    return lanes;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
