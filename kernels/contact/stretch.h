// Following two lines for as long as they travel together.
#pragma once

#include "kernels/contact/meeting.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct StretchEnd {
  VertexIndex a, b;            // The arcs that share the piece at this end.
  VertexIndex next_a, next_b;  // Those that share the piece beyond it, or kNoVertex if the overlap ends here.
  Spot spot;
};

// Part of an overlap, forward along A. Overlaps are cut where a line passes a ring's close, so that vertex
// numbers never jump within a stretch, and every so many vertices, so that no thread walks far.
struct Stretch {
  StretchEnd from, to;
  std::uint32_t a_part, b_part;
  std::int8_t way;
};

// The piece that two arcs share.
struct Piece {
  VertexIndex a, b;
  Meeting meeting;
};

struct TwoLines {
  Line a, b;
  bool one_layer;
  std::uint32_t longest_walk;

  // Finds the piece that carries on from one end of another, if both lines go on together there.
  GEOARC_INLINE bool find_piece_beyond(const Piece& piece, const Spot& end, Piece& next) const {
    next.a = arc_beyond(a, piece.a, end.on_a);
    next.b = arc_beyond(b, piece.b, end.on_b);
    if (next.a == kNoVertex || next.b == kNoVertex) return false;
    // At the tip of a spike, a line's two passes only change places.
    if (one_layer && (next.a == next.b || (next.a == piece.b && next.b == piece.a))) return false;
    next.meeting = meet(ends_of(a, next.a), ends_of(b, next.b));
    return next.meeting.is_piece() && next.meeting.way == piece.meeting.way;
  }

  GEOARC_INLINE bool is_cut(const Piece& piece, const Spot& end, const Piece& next) const {
    return is_cut(piece.a, end.on_a, next.a) || is_cut(piece.b, end.on_b, next.b);
  }

 private:
  static GEOARC_INLINE VertexIndex arc_beyond(const Line& line, VertexIndex arc, Site site) {
    if (site == Site::kInside) return arc;
    return site == Site::kEnd ? line.arc_after(arc) : line.arc_before(arc);
  }

  GEOARC_INLINE bool is_cut(VertexIndex arc, Site site, VertexIndex next) const {
    const bool passes_close = site == Site::kEnd ? next < arc : next > arc;
    return passes_close || arc / longest_walk != next / longest_walk;
  }
};

// If a stretch starts with this piece, follows it to its other end.
GEOARC_OUTLINE bool follow_stretch(const TwoLines& lines, Piece piece, Stretch& stretch) {
  Piece next;
  bool goes_on = lines.find_piece_beyond(piece, piece.meeting.from, next);
  if (goes_on && !lines.is_cut(piece, piece.meeting.from, next)) return false;
  stretch.from = {piece.a, piece.b, goes_on ? next.a : kNoVertex, next.b, piece.meeting.from};
  while ((goes_on = lines.find_piece_beyond(piece, piece.meeting.to, next)) &&
         !lines.is_cut(piece, piece.meeting.to, next)) {
    piece = next;
  }
  stretch.to = {piece.a, piece.b, goes_on ? next.a : kNoVertex, next.b, piece.meeting.to};
  stretch.way = piece.meeting.way;
  return true;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
