// One step of walking two trees together: each pair of nodes that may meet gives way to up to eight closer
// ones.
#pragma once

#include <cmath>

#include "kernels/executor/buffer.h"
#include "kernels/index/tree_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Within one tree, a node paired with itself stands for that node against its later siblings. Starting from
// all such pairs finds every two runs once.
struct alignas(8) NodePair {
  NodeId a, b;
};

// For trees over one layer: the features that a pair of runs must belong to.
enum class FeatureRule : std::uint8_t { kAny, kDifferent, kSame, kEarlierInA };

// Which pairs of runs a walk must find. It may find others too.
struct WalkRules {
  bool one_layer = false;  // With two trees: A's has some of B's parts, and each pair is wanted once.
  FeatureRule features = FeatureRule::kAny;
  double max_dt = HUGE_VAL;  // Applies if the trees have times.
  float margin = 0;  // How far apart they may be, as a chord in grid units. The trees' margins add to it.

  // Otherwise the trees gain oriented boxes and hulls once the walk has done enough to repay them. Those hold
  // a run's arcs and nothing else: not what a small ring encloses, for one.
  bool only_boxes = false;

  GEOARC_INLINE float margin_of(const TreeView& a, NodeId a_node, const TreeView& b, NodeId b_node) const {
    return margin + a.margin(a_node) + b.margin(b_node);
  }
};

// Which of a family of one tree the oriented boxes cannot tell from a node of another, as bits.
GEOARC_INLINE unsigned near_oriented_boxes(const TreeView& opened, std::uint32_t family,
                                           const TreeView& other, NodeId node, const Boxes& box,
                                           const Octet<float>& slack) {
  if (other.oriented_boxes == nullptr) return reaches_oriented_box(opened.oriented_boxes[family], box, slack);
  const OrientedBoxes oriented_box = in_all_lanes(other.oriented_box(node));
  if (opened.oriented_boxes == nullptr)
    return reaches_oriented_box(oriented_box, opened.families[family].boxes, slack);
  return reaches_oriented_box(oriented_box, opened.oriented_boxes[family], slack) &
         reaches_oriented_box(opened.oriented_boxes[family], oriented_box, slack);
}

// Which of a family of one tree may meet a node of another, as bits.
GEOARC_INLINE unsigned may_meet(const TreeView& opened, std::uint32_t family, const TreeView& other,
                                NodeId node) {
  const Boxes box = in_all_lanes(other.box(node));
  const unsigned found = overlapping(opened.families[family].boxes, box);
  if (opened.oriented_boxes == nullptr && other.oriented_boxes == nullptr) return found;
  return found & near_oriented_boxes(opened, family, other, node, box,
                                     float_slack(opened.families[family].sizes + other.size(node)));
}

GEOARC_INLINE unsigned may_have_features(FeatureRule rule, const FeatureSpans& opened, std::uint32_t first,
                                         std::uint32_t last, bool opens_b) {
  const unsigned before = bits(opened.first < last);
  const unsigned after = bits(opened.last > first);
  if (rule == FeatureRule::kDifferent) return before | after;
  if (rule == FeatureRule::kSame) return bits((opened.first <= last) & (opened.last >= first));
  return opens_b ? after : before;
}

// The same as may_meet(), under rules about margins, times or features.
GEOARC_INLINE unsigned may_meet_by_rules(const TreeView& opened, std::uint32_t family, const TreeView& other,
                                         NodeId node, const WalkRules& rules, bool opens_b) {
  const int index = TreeView::lane_of(node);
  Octet<float> margin = rules.margin + other.margin(node);
  if (opened.margins != nullptr) margin = margin + opened.margins[family];
  const Boxes box = in_all_lanes(other.box(node));
  unsigned found = within_margin(opened.families[family].boxes, box, margin);
  if (rules.features != FeatureRule::kAny) {
    const FeatureSpans& theirs = other.features[node / 8];
    found &= may_have_features(rules.features, opened.features[family], theirs.first[index],
                               theirs.last[index], opens_b);
  }
  if (opened.motions != nullptr && found != 0) {
    const Motions& mine = opened.motions[family];
    const Motions& theirs = other.motions[node / 8];
    found &= timely(mine.from, mine.until, theirs.from[index], theirs.until[index], rules.max_dt);
    if (found != 0 && (opened.is_run(8 * family) || other.is_run(node)))  // Only runs' balls move.
      found &= may_come_within(lane(theirs, index), mine, margin, rules.max_dt);
  }
  if (found == 0 || (opened.oriented_boxes == nullptr && other.oriented_boxes == nullptr)) return found;
  const Octet<float> sizes = mul_add(margin, 2.0F, opened.families[family].sizes + other.size(node));
  return found & near_oriented_boxes(opened, family, other, node, box, float_slack(sizes) + margin);
}

// Pushes a pair for each bit of `found`. `first` is that of the family's first node.
GEOARC_INLINE void push_children(unsigned found, const NodePair& first, bool opens_b,
                                 const Sink<NodePair>& sink) {
  const NodePair step = opens_b ? NodePair{0, 1} : NodePair{1, 0};
  const auto pair_of = [&](std::uint64_t child) {  // One addition serves both halves.
    return same_bits<NodePair>(same_bits<std::uint64_t>(first) + child * same_bits<std::uint64_t>(step));
  };
  // The CPU would mispredict the end of a loop over the bits. So it writes all eight, each over the last one
  // that was not found.
  const bool writes_all = kHasSimd && sink.has_room(8);
  NodePair* out = sink.claim(count_bits(found));
  if (writes_all) {
    GEOARC_UNROLL for (unsigned child = 0; child < 8; ++child) {
      *out = pair_of(child);
      out += found >> child & 1U;
    }
    return;
  }
  for (; out != nullptr && found != 0; found &= found - 1) *out++ = pair_of(lowest_bit(found));
}

// Without kByRules it tests only for overlap, and so takes far fewer of a GPU's registers.
template <bool kByRules>
struct OpenPairs {
  TreeView trees[2];
  const NodePair* pairs;
  std::size_t count;
  bool one_tree;
  WalkRules rules;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<NodePair>& node_pairs,
                                const Sink<NodePair>& run_pairs) const {
    const NodePair pair = pairs[i];
    const bool siblings = one_tree && pair.a == pair.b;
    if (kByRules && !siblings && opens_both(pair)) return open_both(pair, run_pairs);
    const bool open_b = opens_b(pair);
    const TreeView& opened = trees[open_b ? 1 : 0];
    const TreeView& other = trees[open_b ? 0 : 1];
    const NodeId node = open_b ? pair.a : pair.b;
    const std::uint32_t family = siblings ? node / 8 : opened.children(open_b ? pair.b : pair.a);

    unsigned found = kByRules ? may_meet_by_rules(opened, family, other, node, rules, open_b)
                              : may_meet(opened, family, other, node);
    const bool are_runs = opened.is_run(8 * family) && other.is_run(node);
    if (siblings) found &= (are_runs ? 0xffU : 0xfeU) << TreeView::lane_of(node);  // A run may meet itself.
    if (rules.one_layer && !one_tree && are_runs) {  // A run of A pairs only with itself and with later ones.
      const Octet<std::uint32_t>& firsts = opened.families[family].children;
      found &= bits(open_b ? firsts >= other.children(node) : firsts <= other.children(node));
    }
    const NodePair first = open_b ? NodePair{node, 8 * family} : NodePair{8 * family, node};
    push_children(found, first, open_b, are_runs ? run_pairs : node_pairs);
  }

  // For the CPU: the children of a later pair's larger node. The nodes themselves were read just before.
  GEOARC_INLINE void look_ahead(std::size_t i) const {
    const NodePair later = pairs[min(i + 8, count - 1)];
    const bool open_b = opens_b(later);
    const TreeView& opened = trees[open_b ? 1 : 0];
    const std::uint32_t family = opened.children(open_b ? later.b : later.a);
    prefetch_whole(opened.families + family);
    if (kByRules && opened.motions != nullptr) prefetch_whole(opened.motions + family);
  }

 private:
  template <class T>
  static GEOARC_INLINE void prefetch_whole(const T* item) {
    for (std::size_t at = 0; at < sizeof(T); at += 64) prefetch(reinterpret_cast<const char*>(item) + at);
  }

  // Two families of runs that need only their boxes compared are finished in one step, which has few
  // branches.
  GEOARC_INLINE bool opens_both(const NodePair& pair) const {
    const auto is_above_runs = [](const TreeView& tree, NodeId node) {
      return !tree.is_run(node) && tree.is_run(8 * tree.children(node));
    };
    return rules.only_boxes && trees[0].oriented_boxes == nullptr && trees[1].oriented_boxes == nullptr &&
           trees[0].motions == nullptr && trees[0].margins == nullptr && trees[1].margins == nullptr &&
           (rules.features == FeatureRule::kAny || one_tree) && is_above_runs(trees[0], pair.a) &&
           is_above_runs(trees[1], pair.b);
  }

  GEOARC_INLINE void open_both(const NodePair& pair, const Sink<NodePair>& run_pairs) const {
    const std::uint32_t a = trees[0].children(pair.a);
    const std::uint32_t b = trees[1].children(pair.b);
    std::uint64_t found = 0;
    GEOARC_UNROLL for (int i = 0; i < 8; ++i) {
      const Boxes box = in_all_lanes(lane(trees[0].families[a].boxes, i));
      found |= std::uint64_t{within_margin(trees[1].families[b].boxes, box, rules.margin)} << 8 * i;
    }
    for (NodePair* out = run_pairs.claim(count_bits(found)); out != nullptr && found != 0; found &= found - 1)
      *out++ = {8 * a + lowest_bit(found) / 8, 8 * b + lowest_bit(found) % 8};
  }

  // Opening the larger node lets a long arc reach its oriented box before it meets small boxes.
  GEOARC_INLINE bool opens_b(const NodePair& pair) const {
    const float a_size = trees[0].is_run(pair.a) ? -1 : trees[0].size(pair.a);
    const float b_size = trees[1].is_run(pair.b) ? -1 : trees[1].size(pair.b);
    if (kByRules && trees[0].motions != nullptr && a_size >= 0 && b_size >= 0) {
      // Tracks fill the same space day after day, so a node that lasts far longer is the one to split.
      const double a_duration = trees[0].duration(pair.a) + rules.max_dt;
      const double b_duration = trees[1].duration(pair.b) + rules.max_dt;
      if (a_duration > 4 * b_duration || b_duration > 4 * a_duration) return b_duration > a_duration;
    }
    return b_size >= a_size;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
