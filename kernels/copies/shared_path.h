// Pairs of arcs in the middle of a path that two lines share. They hold no contact and start no overlap.
#pragma once

#include <cmath>

#include "kernels/contact/meeting.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// An arc, with the vertices that its line comes from and goes on to. Those are NaN at a part's ends.
struct ArcInPath {
  LonLat before, start, end, after;

  static GEOARC_INLINE ArcInPath of(const Line& line, VertexIndex arc) {
    const VertexIndex in = line.last_arc_until(arc);
    const VertexIndex out = line.first_arc_from(arc + 1);
    const LonLat none{NAN, NAN};
    return {in != kNoVertex ? line.vertices[in] : none, line.vertices[arc], line.vertices[line.end_of(arc)],
            out != kNoVertex ? line.vertices[out + 1] : none};
  }

  GEOARC_INLINE ArcInPath reversed() const { return {after, end, start, before}; }

  // Both lines come from one vertex to this arc's end, and go on to one vertex.
  GEOARC_INLINE bool leads_to(const ArcInPath& next) const {
    return is_identical(start, next.before) && is_identical(end, next.start) && is_identical(after, next.end);
  }

  GEOARC_INLINE bool is_copy_of(const ArcInPath& other) const {
    return is_along(other) || is_along(other.reversed());
  }

 private:
  GEOARC_INLINE bool is_along(const ArcInPath& other) const {
    return is_identical(before, other.before) && is_identical(start, other.start) &&
           is_identical(end, other.end) && is_identical(after, other.after);
  }
};

// Requires lines in one unit. Arcs that follow each other may still overlap, where the path turns straight
// back.
GEOARC_OUTLINE bool is_inside_shared_path(const Line& a_line, VertexIndex a_arc, const Line& b_line,
                                          VertexIndex b_arc) {
  const ArcInPath a = ArcInPath::of(a_line, a_arc);
  const ArcInPath b = ArcInPath::of(b_line, b_arc);
  if (a.is_copy_of(b)) return true;
  return (a.leads_to(b) || b.leads_to(a) || a.leads_to(b.reversed()) || b.reversed().leads_to(a)) &&
         !meet(ends_of(a_line, a_arc), ends_of(b_line, b_arc)).is_piece();
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
