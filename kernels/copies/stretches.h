// Lets the walk along an overlap jump over stretches that both lines have vertex for vertex.
#pragma once

#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Consecutive arcs of one part that are copies of consecutive arcs of one part of A, their model.
struct CopiedStretch {
  VertexIndex model;  // Of its first arc. kNoVertex if A has no copy of it.
  std::int32_t way;   // +1 if the model runs its way, else -1.

  GEOARC_INLINE VertexIndex model_after(VertexIndex arcs) const {
    return way > 0 ? model + arcs : model - arcs;
  }
};

// They cover a layer, in order.
struct CopiedStretches {
  const VertexIndex* firsts;
  const CopiedStretch* stretches;
  std::size_t count;

  struct Found {
    VertexIndex model;
    VertexIndex arcs_before, arcs_after;  // In the same stretch.
  };

  GEOARC_INLINE Found find(const Line& line, VertexIndex arc) const {
    const std::size_t i = range_holding(firsts, count, arc);
    const VertexIndex end = i + 1 < count ? min(firsts[i + 1], line.last) : line.last;
    const bool has_model = stretches[i].model != kNoVertex;
    return {has_model ? stretches[i].model_after(arc - firsts[i]) : kNoVertex, arc - firsts[i],
            end - 1 - arc};
  }
};

struct CopiesView {
  CopiedStretches a, b;

  // How many arcs after A's are known to be identical to those after B's, or to those before it.
  GEOARC_INLINE VertexIndex arcs_in_common(const Line& a_line, VertexIndex a_arc, const Line& b_line,
                                           VertexIndex b_arc, bool forward) const {
    const CopiedStretches::Found of_a = a.find(a_line, a_arc);
    const CopiedStretches::Found of_b = b.find(b_line, b_arc);
    if (of_a.model != of_b.model || of_a.model == kNoVertex) return 0;
    return min(of_a.arcs_after, forward ? of_b.arcs_after : of_b.arcs_before);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
