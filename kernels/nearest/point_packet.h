// The nearest of a layer of points, for eight neighbouring queries at once. They share one walk, and each
// point that it reaches is ranked for all of them without a branch. That is several times faster than eight
// walks, but it has only the tree's grid to go by, so it settles no ties.
#pragma once

#include "kernels/nearest/shortlist.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

class PointPacket {
 public:
  static constexpr std::uint32_t kMostFeatures = 17;  // One more is kept, to show that there is no tie.

  // In steps, of a distance from a corner of a point's box to a query's place on the grid.
  static constexpr double kGridError = 8;

  // Queries are on the grid, and `reach` is a chord. With one input each finds itself too, so k must allow
  // for that.
  GEOARC_INLINE PointPacket(const TreeView& tree, const Vec3<Octet<std::int32_t>>& queries, std::uint32_t k,
                            double reach)
      : tree_(tree), queries_(queries), k_(k) {
    for (std::uint32_t nth = 0; nth <= k; ++nth) {
      squares_[nth] = Probe::limit_for(reach + kGridError / kGridPerRadius);
      runs_[nth] = kNoNode;
    }
  }

  // False if it has not finished within this many steps, as for queries that are far apart.
  // `hint` is a run that is likely to be near, or kNoNode. The 64 points around it go first, so that the way
  // down from the root passes over nearly everything.
  GEOARC_KERNEL bool walk(NodeId hint, int steps) {
    NearestWalk::Stack stack;
    int waiting = 0;
    stack[waiting++] = {tree_.root, 0};
    const auto second_level = static_cast<NodeId>(tree_.first_inner + 8 * ceil_div(tree_.first_inner / 8, 8));
    const NodeId seed = hint != kNoNode && second_level < tree_.root ? second_level + hint / 64 : kNoNode;
    if (seed != kNoNode) stack[waiting++] = {seed, 0};
    const Boxes queries{queries_, queries_};
    const Boxes around = in_all_lanes(enclose(queries));
    const Vec3<Octet<std::int32_t>> middle = in_all_lanes(lane(queries_, 4));
    float limit = greatest(squares_[k_]);
    while (waiting > 0 && steps > 0) {
      const NearestWalk::Pending next = stack[--waiting];
      if (next.bound >= limit ||
          bits(squared_gap(in_all_lanes(tree_.box(next.node)), queries) < squares_[k_]) == 0)
        continue;
      --steps;
      const std::uint32_t family = tree_.children(next.node);
      const Boxes& boxes = tree_.families[family].boxes;
      if (tree_.is_run(8 * family)) {
        add(family, boxes);
        limit = greatest(squares_[k_]);
        continue;
      }
      const Octet<float> gaps = squared_gap(boxes, around);
      unsigned lanes = not_empty(boxes) & bits(gaps < limit);
      if (family == seed / 8) lanes &= ~(1U << TreeView::lane_of(seed));
      if (lanes == 0) continue;
      // The child that is nearest to the middle of the packet goes first.
      const Octet<float> to_middle = select(boxes.low.x > boxes.high.x, Octet<float>(INFINITY),
                                            squared_gap(boxes, Boxes{middle, middle}));
      const int first = lowest_bit(bits(to_middle == least(to_middle)));
      const int takes_first = static_cast<int>(lanes >> first & 1U);
      lanes &= ~(1U << first);
      GEOARC_UNROLL for (int i = 0; i < 8; ++i) {
        stack[waiting] = {8 * family + i, gaps[i]};
        waiting += static_cast<int>(lanes >> i & 1U);
      }
      stack[waiting] = {8 * family + first, gaps[first]};
      waiting += takes_first;
    }
    return waiting == 0;
  }

  // Lanes whose k nearest are surely nearer than all the rest.
  GEOARC_INLINE unsigned settled() const {
    const auto root = [](const Octet<float>& squares) { return sqrt(convert<double>(squares)); };
    return bits(runs_[k_] == kNoNode) |
           bits(root(squares_[k_ - 1]) * (1 + 0x1p-20) + 2 * kGridError < root(squares_[k_]));
  }

  // kNoNode past the last in reach.
  GEOARC_INLINE NodeId run(std::uint32_t nth, int query) const { return runs_[nth][query]; }

 private:
  // A family of points. Each counts as the low corner of its box.
  GEOARC_INLINE void add(std::uint32_t family, const Boxes& boxes) {
    Octet<float> squares[8];
    unsigned nearer = 0;
    GEOARC_UNROLL for (int i = 0; i < 8; ++i) {
      const Vec3<Octet<float>> way = convert<float>(in_all_lanes(lane(boxes.low, i)) - queries_);
      squares[i] = rough_dot(way, way);
      nearer |= bits(bits(squares[i] < squares_[k_]) != 0) << i;
    }
    for (nearer &= not_empty(boxes); nearer != 0; nearer &= nearer - 1)
      insert(squares[lowest_bit(nearer)], 8 * family + lowest_bit(nearer));
  }

  GEOARC_INLINE void insert(Octet<float> square, Octet<std::uint32_t> run) {
    for (std::uint32_t nth = 0; nth <= k_; ++nth) {
      const auto is_nearer = square < squares_[nth];
      const Octet<float> kept_square = squares_[nth];
      const Octet<std::uint32_t> kept_run = runs_[nth];
      squares_[nth] = min(square, kept_square);
      runs_[nth] = select(is_nearer, run, kept_run);
      square = max(square, kept_square);
      run = select(is_nearer, kept_run, run);
    }
  }

  const TreeView& tree_;
  Vec3<Octet<std::int32_t>> queries_;
  std::uint32_t k_;
  Octet<float> squares_[kMostFeatures + 1];  // Rising, in each lane.
  Octet<std::uint32_t> runs_[kMostFeatures + 1];
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
