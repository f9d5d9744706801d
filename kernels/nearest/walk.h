// One point's way through the tree, nearer nodes first.
#pragma once

#include "kernels/nearest/probe.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

class NearestWalk {
 public:
  struct Pending {
    NodeId node;
    float bound;
  };
  // Seven siblings wait on each of at most eleven levels. The caller owns the stack, so that a GPU can keep
  // the rest of a walk in registers.
  using Stack = Pending[80];

  // It looks for ranks up to `reach`, and gives up after `steps` families and runs.
  GEOARC_INLINE NearestWalk(const TreeView& tree, const Probe& probe, double reach, int steps, Stack& stack)
      : tree_(tree), probe_(probe), limit_(Probe::limit_for(reach)), steps_(steps), stack_(stack) {
    stack_[0] = {tree.root, -INFINITY};
  }

  GEOARC_INLINE void narrow_to(double reach) { limit_ = Probe::limit_for(reach); }

  // The next run that may be in reach; kNoNode when there is none, or the steps are spent. It passes over the
  // nodes for which is_needless(node, its bound) holds.
  template <class IsNeedless>
  GEOARC_INLINE NodeId next_run(const IsNeedless& is_needless) {
    while (waiting_ > 0 && steps_ > 0) {
      const Pending next = stack_[--waiting_];
      if (next.bound > limit_ || is_needless(next.node, next.bound)) continue;
      --steps_;
      if (tree_.is_run(next.node)) return next.node;
      open(tree_.children(next.node));
    }
    return kNoNode;
  }

  GEOARC_INLINE void add_steps(int steps) { steps_ += steps; }
  GEOARC_INLINE int steps_left() const { return steps_; }
  GEOARC_INLINE bool is_finished() const { return waiting_ == 0; }

 private:
  GEOARC_INLINE void open(std::uint32_t family) {
    const Boxes& boxes = tree_.families[family].boxes;
    Octet<float> bounds = select(boxes.low.x > boxes.high.x, Octet<float>(INFINITY), probe_.bounds(boxes));
    if (tree_.oriented_boxes != nullptr && bits(bounds <= limit_) != 0) {
      bounds = probe_.tightened(bounds, tree_.oriented_boxes[family], tree_.is_run(8 * family));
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

  const TreeView& tree_;
  const Probe& probe_;
  float limit_;
  int steps_;
  int waiting_ = 1;
  Stack& stack_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
