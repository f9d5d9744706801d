// The few arcs that rough distances cannot tell from the nearest.
#pragma once

#include "kernels/nearest/walk.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Enough for a vertex on a border that two polygons share.
inline constexpr int kShortlistSize = 4;

// Unused places come last, and have kNoVertex.
struct alignas(16) Shortlist {
  ArcRef arcs[kShortlistSize];
};

class Shortlister {
 public:
  GEOARC_INLINE Shortlister() { GEOARC_UNROLL for (double& rank : ranks_) rank = INFINITY; }

  // `rank` is the least that the arc can have. Those over `reach` are out of the running.
  GEOARC_INLINE void add(const LinesView& lines, ArcRef arc, double rank, double reach) {
    int place = -1;
    GEOARC_UNROLL for (int i = 0; i < kShortlistSize; ++i) {
      if (ranks_[i] == rank && are_copies(lines, arcs_[i], arc)) {
        if (arc.vertex < arcs_[i].vertex) arcs_[i] = arc;
        return;
      }
      if (ranks_[i] > reach) place = i;
    }
    if (place < 0) {
      least_left_out_ = min(least_left_out_, rank);
      return;
    }
    arcs_[place] = arc;
    ranks_[place] = rank;
  }

  GEOARC_INLINE bool has_all_within(double reach) const { return least_left_out_ > reach; }

  GEOARC_INLINE void write(double reach, Shortlist& list) const {
    int count = 0;
    GEOARC_UNROLL for (int i = 0; i < kShortlistSize; ++i) {
      list.arcs[i] = {kNoVertex, 0};
      if (ranks_[i] <= reach) list.arcs[count++] = arcs_[i];
    }
  }

 private:
  static GEOARC_INLINE bool are_copies(const LinesView& lines, ArcRef a, ArcRef b) {
    const auto same = [&](VertexIndex i, VertexIndex j) {
      return lines.vertices[i].lon == lines.vertices[j].lon && lines.vertices[i].lat == lines.vertices[j].lat;
    };
    return same(a.vertex, b.vertex) && same(a.end(lines), b.end(lines));
  }

  ArcRef arcs_[kShortlistSize]{};
  double ranks_[kShortlistSize];
  double least_left_out_ = INFINITY;
};

// `hint` is a run that is likely to be near, or null, and becomes the nearest that was seen. If there are too
// many arcs or steps, the list stays empty and this returns false. `reach` is valid either way.
GEOARC_INLINE bool make_shortlist(const Search& search, const Errand& errand, int steps, const Run*& hint,
                                  Shortlist& list, double& reach) {
  Walk::Stack stack;
  Walk walk(search, errand, steps, stack);
  Shortlister best;
  const Run* const first = hint;
  const auto next_run = [&] {
    const Run* run = walk.next_run();
    return run != nullptr && run == first ? walk.next_run() : run;
  };
  for (const Run* run = first != nullptr ? first : next_run(); run != nullptr; run = next_run()) {
    const RunRanks ranks = walk.ranks(*run);
    if (ranks.may_be_within(walk.reach()) == 0) continue;
    if (ranks.least_at_most() < walk.reach()) hint = run;
    walk.narrow_to(ranks.least_at_most());
    walk.for_arcs(*run, ranks, walk.reach(),
                  [&](ArcRef arc, double rank) { best.add(search.lines, arc, rank, walk.reach()); });
  }
  reach = walk.reach();
  const bool is_complete = walk.is_finished() && best.has_all_within(reach);
  best.write(is_complete ? reach : -INFINITY, list);
  return is_complete;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
