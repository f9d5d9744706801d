// Following two lines for as long as they travel together.
#pragma once

#include <bit>

#include "kernels/contact/meeting.h"
#include "kernels/executor/buffer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct SectionEnd {
  VertexIndex a, b;            // The arcs that share the piece at this end.
  VertexIndex next_a, next_b;  // Those that share the piece beyond it, or kNoVertex if the overlap ends here.
  Spot spot;
};

// Part of an overlap, forward along A. Overlaps are cut where a line passes a ring's close, so that vertex
// numbers never jump within a section, and every so many vertices, so that no thread walks far.
struct OverlapSection {
  SectionEnd from, to;
  std::uint32_t a_part, b_part;
  std::int8_t way;
};

// Sections are cut at the multiples of this power of two.
template <class Exec>
std::uint32_t walk_between_cuts(const Exec& exec) {
  return static_cast<std::uint32_t>(std::bit_floor(exec.longest_walk()));
}

// For a step from an arc, by way of this site on it, to the next.
GEOARC_INLINE bool passes_close(VertexIndex arc, Site site, VertexIndex next) {
  return site == Site::kEnd ? next < arc : next > arc;
}

// A point of an overlap, on arcs that share a piece there.
struct OverlapPoint {
  VertexIndex a, b;
  Spot spot;
};

// A longest part of an overlap in which A's vertex numbers rise. Legs do not depend on where sections were
// cut to keep walks short, and so neither does the sum of their lengths.
struct Leg {
  OverlapPoint from, to;
  std::int8_t way;
};

GEOARC_INLINE Leg leg_of(const OverlapSection& section) {
  return {{section.from.a, section.from.b, section.from.spot},
          {section.to.a, section.to.b, section.to.spot},
          section.way};
}

// A section that is cut at neither end is a whole overlap, of one leg.
GEOARC_INLINE void hand_on(const OverlapSection& section, const Sink<Leg>& whole,
                           const Sink<OverlapSection>& cut) {
  if (section.from.next_a == kNoVertex && section.to.next_a == kNoVertex) {
    whole.push(leg_of(section));
  } else {
    cut.push(section);
  }
}

// What one worker found of overlaps.
struct FoundSections {
  Buffer<Leg> whole;
  Buffer<OverlapSection> cut;
};

// The piece that two arcs share.
struct SharedArc {
  VertexIndex a, b;
  Meeting meeting;
};

struct TwoLines {
  Line a, b;
  bool one_layer;
  std::uint32_t longest_walk;
  const CopiesView* copies;

  static GEOARC_INLINE TwoLines of(const LayerPair& layers, const ArcPair& pair, std::uint32_t longest_walk) {
    return {layers.a.line(pair.a_part), layers.b.line(pair.b_part), layers.one_layer, longest_walk,
            layers.copies};
  }

  // Finds the piece that carries on from one end of another, if both lines go on together there.
  GEOARC_INLINE bool find_piece_beyond(const SharedArc& piece, const Spot& end, SharedArc& next) const {
    next.a = arc_beyond(a, piece.a, end.on_a);
    next.b = arc_beyond(b, piece.b, end.on_b);
    if (next.a == kNoVertex || next.b == kNoVertex) return false;
    // At the tip of a spike, a line's two passes only change places.
    if (one_layer && (next.a == next.b || (next.a == piece.b && next.b == piece.a))) return false;
    next.meeting = meet(ends_of(a, next.a), ends_of(b, next.b));
    return next.meeting.is_piece() && next.meeting.way == piece.meeting.way;
  }

  GEOARC_INLINE bool is_cut(const SharedArc& piece, const Spot& end, const SharedArc& next) const {
    if (passes_close(piece.a, end.on_a, next.a) || passes_close(piece.b, end.on_b, next.b)) return true;
    // A search among copies would not find a section that starts in the middle of a shared path.
    if (copies != nullptr && is_all_of_both(piece) && is_all_of_both(next)) return false;
    return piece.a / longest_walk != next.a / longest_walk || piece.b / longest_walk != next.b / longest_walk;
  }

  // Moves on while both lines have the very same vertices, as shared borders do, to a piece that the steps
  // above would have reached at several times the cost.
  GEOARC_INLINE void skip_identical_arcs(SharedArc& piece) const {
    const bool forward = piece.meeting.way > 0;
    const Spot ahead = piece.meeting.to;
    if (ahead.on_a != Site::kEnd || ahead.on_b == Site::kInside || a.unit != b.unit) return;
    const VertexIndex a_room = min(a.last - 1 - piece.a, longest_walk - 1 - piece.a % longest_walk);
    VertexIndex room =
        min(a_room, forward ? min(b.last - 1 - piece.b, longest_walk - 1 - piece.b % longest_walk)
                            : min(piece.b - b.first, piece.b % longest_walk));
    const VertexIndex most =
        one_layer && !forward ? (piece.b - piece.a - 1) / 2 : kNoVertex;  // To a spike's tip.
    room = min(room, most);
    std::uint32_t steps = 0;
    if (copies != nullptr) {
      constexpr VertexIndex kStepsBetweenJumps = 8;
      const VertexIndex jump = min(copies->arcs_in_common(a, piece.a, b, piece.b, forward), most);
      steps = a.last_arc_until(piece.a + jump + 1) - piece.a;
      room = steps > 0 ? 0 : min(room, kStepsBetweenJumps);
    }
    const LonLat* of_a = a.vertices + piece.a + 1;
    const LonLat* of_b = b.vertices + piece.b + (forward ? 1 : 0);
    const std::ptrdiff_t way = piece.meeting.way;
    for (; steps < room && is_identical(*of_a, *of_b); ++steps, ++of_a, of_b += way) {
      if (!is_identical(of_a[1], of_b[way]) || !a.has_length(piece.a + 1 + steps)) break;
    }
    if (steps == 0) return;
    piece.a += steps;
    piece.b = forward ? piece.b + steps : piece.b - steps;
    piece.meeting.from = {Site::kStart, forward ? Site::kStart : Site::kEnd};
  }

 private:
  static GEOARC_INLINE bool is_all_of_both(const SharedArc& piece) {
    const auto is_at_vertices = [](const Spot& spot) {
      return spot.on_a != Site::kInside && spot.on_b != Site::kInside;
    };
    return is_at_vertices(piece.meeting.from) && is_at_vertices(piece.meeting.to);
  }

  static GEOARC_INLINE VertexIndex arc_beyond(const Line& line, VertexIndex arc, Site site) {
    if (site == Site::kInside) return arc;
    return site == Site::kEnd ? line.arc_after(arc) : line.arc_before(arc);
  }
};

// If a section starts with this piece, follows it to its other end.
GEOARC_OUTLINE bool follow_section(const TwoLines& lines, SharedArc piece, OverlapSection& section) {
  SharedArc next;
  bool goes_on = lines.find_piece_beyond(piece, piece.meeting.from, next);
  if (goes_on && !lines.is_cut(piece, piece.meeting.from, next)) return false;
  section.from = {piece.a, piece.b, goes_on ? next.a : kNoVertex, next.b, piece.meeting.from};
  for (;; piece = next) {
    lines.skip_identical_arcs(piece);
    goes_on = lines.find_piece_beyond(piece, piece.meeting.to, next);
    if (!goes_on || lines.is_cut(piece, piece.meeting.to, next)) break;
  }
  section.to = {piece.a, piece.b, goes_on ? next.a : kNoVertex, next.b, piece.meeting.to};
  section.way = piece.meeting.way;
  return true;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
