// One step of walking two trees together: each pair of nodes that may meet gives way to up to eight closer
// ones.
#pragma once

#include "kernels/executor/buffer.h"
#include "kernels/index/tree_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Within one tree, a node paired with itself stands for that node against its later siblings. Starting from
// all such pairs finds every two runs once.
struct alignas(8) NodePair {
  NodeId a, b;
};

// Which of a family of one tree may meet a node of another, as bits.
GEOARC_INLINE unsigned may_meet(const TreeView& opened, std::uint32_t family, const TreeView& other,
                                NodeId node, double max_dt) {
  const Boxes& boxes = opened.families[family].boxes;
  const Boxes box = in_all_lanes(other.box(node));
  unsigned found = overlapping(boxes, box);
  if (opened.times != nullptr) {
    const TimeSpans& mine = opened.times[family];
    const TimeSpans& theirs = other.times[node / 8];
    found &= bits((mine.from - theirs.until[TreeView::lane_of(node)] <= max_dt) &
                  (theirs.from[TreeView::lane_of(node)] - mine.until <= max_dt));
  }
  if (opened.slabs == nullptr && other.slabs == nullptr) return found;
  const Octet<float> slack = float_slack(opened.families[family].sizes + other.size(node));
  if (other.slabs == nullptr) return found & reaches_slab(opened.slabs[family], box, slack);
  const Slabs slab = in_all_lanes(other.slab(node));
  if (opened.slabs == nullptr) return found & reaches_slab(slab, boxes, slack);
  return found & reaches_slab(slab, opened.slabs[family], slack) &
         reaches_slab(opened.slabs[family], slab, slack);
}

struct OpenPairs {
  TreeView trees[2];
  const NodePair* pairs;
  std::size_t count;
  bool one_tree;
  bool a_first;  // Two trees over one layer: a run of A pairs only with itself and with later ones.
  double max_dt;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<NodePair>& node_pairs,
                                const Sink<NodePair>& run_pairs) const {
    const NodePair pair = pairs[i];
    const bool siblings = one_tree && pair.a == pair.b;
    const bool open_b = opens_b(pair);
    const TreeView& opened = trees[open_b ? 1 : 0];
    const TreeView& other = trees[open_b ? 0 : 1];
    const NodeId node = open_b ? pair.a : pair.b;
    const std::uint32_t family = siblings ? node / 8 : opened.children(open_b ? pair.b : pair.a);

    unsigned found = may_meet(opened, family, other, node, max_dt);
    const bool are_runs = opened.is_run(8 * family) && other.is_run(node);
    if (siblings) found &= (are_runs ? 0xffU : 0xfeU) << TreeView::lane_of(node);  // A run may meet itself.
    if (a_first && are_runs) {
      const Octet<std::uint32_t>& firsts = opened.families[family].children;
      found &= bits(open_b ? firsts >= other.children(node) : firsts <= other.children(node));
    }
    NodePair* out = (are_runs ? run_pairs : node_pairs).claim(count_bits(found));
    for (; out != nullptr && found != 0; found &= found - 1) {
      const NodeId child = 8 * family + lowest_bit(found);
      *out++ = open_b ? NodePair{node, child} : NodePair{child, node};
    }
  }

  // For the CPU: the children of a later pair's larger node. The nodes themselves were read just before.
  GEOARC_INLINE void look_ahead(std::size_t i) const {
    const NodePair later = pairs[min(i + 8, count - 1)];
    const bool open_b = opens_b(later);
    const TreeView& opened = trees[open_b ? 1 : 0];
    const auto* bytes =
        reinterpret_cast<const char*>(opened.families + opened.children(open_b ? later.b : later.a));
    for (std::size_t at = 0; at < sizeof(Family); at += 64) prefetch(bytes + at);
  }

 private:
  // Opening the larger node lets a long arc reach its slab before it meets small boxes.
  GEOARC_INLINE bool opens_b(const NodePair& pair) const {
    const float a_size = trees[0].is_run(pair.a) ? -1 : trees[0].size(pair.a);
    const float b_size = trees[1].is_run(pair.b) ? -1 : trees[1].size(pair.b);
    return b_size >= a_size;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
