// One point's way through the tree, nearer nodes first.
#pragma once

#include "kernels/executor/buffer.h"
#include "kernels/nearest/probe.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// What all points of one call share.
struct Search {
  TreeView tree;
  LinesView lines;
  AngleUnit point_unit;
  Ranks reach;  // Of the greatest distance asked for, or a little more.
  double within_m, radius_m;
};

// A point, and a subtree in which to look for ranks up to `reach`.
struct alignas(16) Errand {
  LonLat at;
  std::uint32_t point;
  NodeId node;
  double reach;
};

struct ArcRef {
  VertexIndex vertex;
  std::uint32_t part;

  GEOARC_INLINE VertexIndex end(const LinesView& lines) const { return lines.line(part).end_of(vertex); }
};

class Walk {
 public:
  struct Pending {
    NodeId node;
    float bound;
  };
  // Seven siblings wait on each of at most eleven levels. The caller owns the stack, so that a GPU can keep
  // the rest of a walk in registers.
  using Stack = Pending[80];

  // It gives up after `steps` nodes and runs.
  GEOARC_INLINE Walk(const Search& search, const Errand& errand, int steps, Stack& stack)
      : search_(search),
        probe_(search.tree, errand.at, search.point_unit),
        reach_(min(errand.reach, probe_.rank_of(search.reach))),
        limit_(Probe::limit_for(reach_)),
        steps_(steps),
        stack_(stack) {
    stack_[0] = {errand.node, -INFINITY};
  }

  GEOARC_INLINE double reach() const { return reach_; }
  GEOARC_INLINE void narrow_to(double reach) {
    reach_ = min(reach_, reach);
    limit_ = Probe::limit_for(reach_);
  }

  // The next run that may be in reach; null when there is none, or the steps are spent.
  GEOARC_INLINE const Run* next_run() {
    while (waiting_ > 0 && steps_ > 0) {
      const Pending next = stack_[--waiting_];
      if (next.bound > limit_) continue;
      --steps_;
      if (search_.tree.is_run(next.node)) return search_.tree.runs + next.node;
      open(search_.tree.children(next.node));
    }
    return nullptr;
  }

  GEOARC_INLINE RunRanks ranks(const Run& run) const { return probe_.ranks(search_.lines, run); }

  // Calls f(arc, the least rank it can have) for the run's arcs that may be within `reach`. A repeated vertex
  // makes no arc: a neighbour has its place, and a side as well.
  template <class F>
  GEOARC_INLINE void for_arcs(const Run& run, const RunRanks& ranks, double reach, const F& f) const {
    for (unsigned rest = ranks.may_be_within(reach); rest != 0; rest &= rest - 1) {
      const int index = lowest_bit(rest);
      const ArcRef arc{run.first + index, run.part};
      const bool is_doubtful = (ranks.maybe_points >> index & 1U) != 0 && run.vertices > 1;
      if (!is_doubtful || has_length(search_.lines, arc)) f(arc, ranks.of_arcs[index] - ranks.error);
    }
  }

  GEOARC_INLINE int steps_left() const { return steps_; }
  GEOARC_INLINE bool is_finished() const { return waiting_ == 0; }

  // Passes on the subtrees that it has not been through.
  GEOARC_INLINE void hand_over(const Errand& errand, const Sink<Errand>& others) const {
    for (int i = 0; i < waiting_; ++i) {
      if (stack_[i].bound <= limit_) others.push({errand.at, errand.point, stack_[i].node, reach_});
    }
  }

 private:
  static GEOARC_OUTLINE bool has_length(const LinesView& lines, ArcRef arc) {
    return lines.line(arc.part).has_length(arc.vertex);
  }

  GEOARC_INLINE void open(std::uint32_t family) {
    const TreeView& tree = search_.tree;
    const Boxes& boxes = tree.families[family].boxes;
    Octet<float> bounds = select(boxes.low.x > boxes.high.x, Octet<float>(INFINITY), probe_.bounds(boxes));
    if (tree.slabs != nullptr && bits(bounds <= limit_) != 0) {
      bounds = probe_.tightened(bounds, tree.slabs[family]);
    }
    const unsigned in_reach = bits(bounds <= limit_);
    if (in_reach == 0) return;
    const float nearest = least(bounds);
    const int first = lowest_bit(bits(bounds == nearest));
    const unsigned later = in_reach & ~(1U << first);
    GEOARC_UNROLL for (int i = 0; i < 8; ++i) {  // Without a branch to mispredict.
      stack_[waiting_] = {8 * family + i, bounds[i]};
      waiting_ += static_cast<int>(later >> i & 1U);
    }
    stack_[waiting_++] = {8 * family + first, nearest};
  }

  const Search& search_;
  Probe probe_;
  double reach_;
  float limit_;
  int steps_;
  int waiting_ = 1;
  Stack& stack_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
