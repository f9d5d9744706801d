// The search where each arc has many others in range: under a wide range, or where vessels lie side by side.
// It takes a stretch of A and a stretch of one feature of B, as nodes of trees in the layers' own order.
// Parts of A that are wholly in range are settled at once, and then only their least distance is looked for.
#pragma once

#include "kernels/index/hull.h"
#include "kernels/near/arc_filter.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// What a node of a tree in its layer's order holds.
struct NodeStretch {
  VertexIndex first, last;
  std::uint32_t part;  // Of its first vertex.
  bool is_unbroken;    // It has all arcs between the two.

  // For a run, a bit for each arc that is no copy of an earlier one of its part. Other nodes have 0 if all
  // their runs do. A copy gives the same intervals and loses all ties. They are known only for B, without
  // times.
  std::uint8_t new_arcs;

  // If each of its vertices repeats an earlier one of its part, the least number and time among those. Else
  // kNoVertex.
  VertexIndex repeats_from;
  double repeats_since;
};

struct StretchTask {
  NodeId a, b;
  int arc;             // Which of the run `a`, or kWholeNode.
  KnownStretch known;  // For a node, it is whole or empty.
  // For a whole node that is in range: where the stretch that it is part of starts, and the last arc that may
  // hold the least distance.
  VertexIndex first, last;

  static constexpr int kWholeNode = -1;
};

struct SearchStretches {
  NearView view;
  TreeView a_tree, b_tree;
  const NodeStretch *a_nodes, *b_nodes;
  const StretchTask* tasks;
  int most_steps;  // A task hands on what it has left after these, so that no thread is busy for long.

  GEOARC_INLINE void operator()(std::size_t i, const Sink<ArcPair>& pairs, const Sink<Interval>& intervals,
                                const Sink<StretchTask>& more) const {
    const NearSinks sinks{pairs, intervals};
    StretchTask task = tasks[i];
    Stack stack;
    if (b_nodes[task.b].new_arcs == 0) return;
    if (task.arc != StretchTask::kWholeNode) return search_arc(task, stack, sinks, more);
    if (a_tree.is_run(task.a) && b_tree.is_run(task.b) && task.known.least == HUGE_VAL)
      return filter_runs(view, a_tree.runs[task.a], b_tree.runs[task.b], sinks);
    if (task.known.is_empty()) {
      const Verdict verdict = judge(task, stack);
      if (verdict == Verdict::kUnsure) split(task, more);
      if (verdict != Verdict::kInRange) return;
      task.known = {0, 1, HUGE_VAL};
      task.first = a_nodes[task.a].first;
      intervals.push(
          mere_interval(view.b.feature_of(b_nodes[task.b].part), {task.first, 0}, {a_nodes[task.a].last, 0}));
    }
    search_least(task, stack, sinks, more);
  }

 private:
  enum class Verdict : std::uint8_t { kInRange, kOutOfRange, kUnsure };

  struct Pending {
    NodePair nodes;
    float bound;  // At most their distance, in grid units.
  };

  class Stack {
   public:
    GEOARC_INLINE void start_with(const StretchTask& task) {
      items_[0] = {{task.a, task.b}, 0};
      size_ = 1;
    }
    GEOARC_INLINE bool empty() const { return size_ == 0; }
    GEOARC_INLINE bool has_room() const { return size_ + 8 <= kCapacity; }
    GEOARC_INLINE Pending pop() { return items_[--size_]; }

    // Pushes the pairs whose bounds are finite, so that they come off nearest first, and of equals the
    // earliest.
    template <class PairOf>
    GEOARC_INLINE void push(const Octet<float>& bounds, const PairOf& pair_of) {
      const int bottom = size_;
      for (int i = 7; i >= 0; --i) {
        if (bounds[i] == INFINITY) continue;
        int at = size_++;
        for (; at > bottom && items_[at - 1].bound < bounds[i]; --at) items_[at] = items_[at - 1];
        items_[at] = {pair_of(i), bounds[i]};
      }
    }

   private:
    static constexpr int kCapacity = 64;
    Pending items_[kCapacity];
    int size_ = 0;
  };

  // A chord in grid units, and enough more to cover the rounding of bounds in floats.
  static GEOARC_INLINE float on_grid(double chord) {
    return static_cast<float>(chord * (kGridPerRadius * (1 + 0x1p-20)) + kRoughError * kGridPerRadius);
  }

  // From a node to each of a family of the other tree: infinite where it is over the limit, or untimely.
  GEOARC_INLINE Octet<float> bounds(const TreeView& tree, NodeId node, const TreeView& opened,
                                    std::uint32_t family, float limit) const {
    const Boxes& boxes = opened.families[family].boxes;
    const Octet<float> squares = squared_gap(boxes, in_all_lanes(tree.box(node)));
    unsigned lanes = not_empty(boxes) & bits(squares <= limit * limit);
    if (view.is_timed()) {
      const Motion motion = tree.motion(node);
      lanes &= timely(opened.motions[family].from, opened.motions[family].until, motion.from, motion.until,
                      view.max_dt);
    }
    return Octet<float>::from([&](int i) {
      if ((lanes >> i & 1U) == 0) return INFINITY;
      const float gap =
          max(std::sqrt(squares[i]), gap_between_hulls(tree, node, opened, 8 * family + i, limit));
      return gap <= limit ? gap : INFINITY;
    });
  }

  // Looks for one vertex of B that has all of A's node in range.
  GEOARC_KERNEL Verdict judge(const StretchTask& task, Stack& stack) const {
    const double reach = view.reach(a_nodes[task.a].part);
    float limit = on_grid(reach);
    Verdict verdict = Verdict::kOutOfRange;
    stack.start_with(task);
    for (int steps = 0; !stack.empty(); ++steps) {
      if (steps == most_steps || !stack.has_room()) return Verdict::kUnsure;
      const Pending next = stack.pop();
      if (next.bound > limit) continue;
      if (!b_tree.is_run(next.nodes.b)) {
        const std::uint32_t family = b_tree.children(next.nodes.b);
        stack.push(bounds(a_tree, task.a, b_tree, family, limit), [&](int i) {
          return NodePair{task.a, 8 * family + i};
        });
        continue;
      }
      if (has_all_in_range(task.a, b_tree.runs[next.nodes.b], view.distortion.surely_within(reach)))
        return Verdict::kInRange;
      // Something is in range, so from now on only what may be such a vertex is of interest. A few will do.
      if (verdict == Verdict::kOutOfRange) steps = max(steps, most_steps - 32);
      verdict = Verdict::kUnsure;
      limit = on_grid(reach) - a_tree.size(task.a) / 4;
    }
    return verdict;
  }

  GEOARC_INLINE bool has_all_in_range(NodeId a, const Run& b, double reach) const {
    const IndexBox box = a_tree.box(a);
    const RunPoints vertices =
        rough_points(view.b, b) * double{kGridPerRadius} - in_all_lanes(convert<double>(box.low));
    const RunPoints beyond = in_all_lanes(convert<double>(box.high - box.low)) - vertices;
    Doubles8 furthest = norm(max(vertices, beyond));
    if (has_hull(a_tree, a)) {
      const Hull hull = hull_of(a_tree, a);
      Doubles8 squares = 0;
      for (std::uint32_t i = 0; i < hull.count; ++i)
        squares = max(squares, squared_chords(in_all_lanes(convert<double>(hull.corners[i])), vertices));
      furthest = min(furthest, sqrt(squares) + Hull::slack(a_tree.size(a)));
    }
    unsigned lanes = bits(furthest <= (reach - 4 * kRoughError) * kGridPerRadius);
    if (view.is_timed()) {
      const Doubles8 times = times_of(view.b_times, b);
      const Motion motion = a_tree.motion(a);
      lanes &= bits((times - motion.from < view.max_dt) & (motion.until - times < view.max_dt));
    }
    return lanes != 0;
  }

  GEOARC_INLINE void split(StretchTask task, const Sink<StretchTask>& more) const {
    if (a_tree.is_run(task.a)) {
      for (task.arc = 0; task.arc < count_bits(arc_lanes(a_tree.runs[task.a])); ++task.arc) more.push(task);
      return;
    }
    const std::uint32_t family = a_tree.children(task.a);
    const Octet<float> gaps =
        bounds(b_tree, task.b, a_tree, family, on_grid(view.reach(a_nodes[task.a].part)));
    for (task.a = 8 * family; task.a < 8 * family + 8; ++task.a) {
      if (gaps[TreeView::lane_of(task.a)] != INFINITY) more.push(task);
    }
  }

  // Two arcs that do not cross are nearest at a vertex. So nodes that only repeat earlier vertices can at
  // best tie with those, and lose. Positions that are reported in few digits make such ties by the million.
  GEOARC_INLINE bool only_repeats(const StretchTask& task, const Pending& pair) const {
    const NodeStretch& a = a_nodes[pair.nodes.a];
    const NodeStretch& b = b_nodes[pair.nodes.b];
    if (a.repeats_from == kNoVertex || b.repeats_from == kNoVertex || a.repeats_from < task.first ||
        pair.bound == 0)
      return false;
    return !view.is_timed() || (a_tree.motion(pair.nodes.a).until - b.repeats_since < view.max_dt &&
                                b_tree.motion(pair.nodes.b).until - a.repeats_since < view.max_dt);
  }

  // Branch and bound on both trees, for a node that is all in one pass.
  GEOARC_KERNEL void search_least(StretchTask task, Stack& stack, const NearSinks& sinks,
                                  const Sink<StretchTask>& more) const {
    const double reach = view.reach(a_nodes[task.a].part);
    stack.start_with(task);
    for (int steps = 0; !stack.empty(); ++steps) {
      const bool hands_on = steps >= most_steps || !stack.has_room();
      const Pending next = stack.pop();
      task.a = next.nodes.a;
      task.b = next.nodes.b;
      const float limit = on_grid(min(task.known.least, reach));
      if (next.bound > limit || a_nodes[task.a].first > task.last || b_nodes[task.b].new_arcs == 0 ||
          only_repeats(task, next))
        continue;
      if (hands_on) {
        more.push(task);
      } else if (a_tree.is_run(task.a) && b_tree.is_run(task.b)) {
        visit_runs(task, sinks);
      } else if (b_tree.is_run(task.b) || (!a_tree.is_run(task.a) && opens_a(next.nodes))) {
        const std::uint32_t family = a_tree.children(task.a);
        stack.push(bounds(b_tree, task.b, a_tree, family, limit), [&](int i) {
          return NodePair{8 * family + i, task.b};
        });
      } else {
        const std::uint32_t family = b_tree.children(task.b);
        stack.push(bounds(a_tree, task.a, b_tree, family, limit), [&](int i) {
          return NodePair{task.a, 8 * family + i};
        });
      }
    }
  }

  // The larger, or of two that are about as large the one with more vertices.
  GEOARC_INLINE bool opens_a(const NodePair& pair) const {
    const float a_size = a_tree.size(pair.a);
    const float b_size = b_tree.size(pair.b);
    if (a_size > 2 * b_size || b_size > 2 * a_size) return a_size > b_size;
    return a_nodes[pair.a].last - a_nodes[pair.a].first >= b_nodes[pair.b].last - b_nodes[pair.b].first;
  }

  GEOARC_KERNEL void visit_runs(StretchTask& task, const NearSinks& sinks) const {
    const RoughRun a(view.a, view.a_times, a_tree.runs[task.a]);
    const RoughRun b(view.b, view.b_times, b_tree.runs[task.b]);
    for (int index = 0; index < count_bits(arc_lanes(a.run)) && a.run.first + index <= task.last; ++index) {
      ArcFilter filter(view, a, index, task.known, sinks);
      if (filter.visit(b, b_nodes[task.b].new_arcs))
        task.last = a.run.first + index;  // Nothing later is nearer than a contact.
      task.known = filter.known();
    }
  }

  GEOARC_INLINE unsigned with_new_arcs(std::uint32_t b_family) const {
    unsigned lanes = not_empty(b_tree.families[b_family].boxes);
    for (int i = 0; i < 8; ++i) {
      if ((lanes >> i & 1U) != 0 && b_nodes[8 * b_family + i].new_arcs == 0) lanes &= ~(1U << i);
    }
    return lanes;
  }

  // For one arc, of which only some may be in range.
  GEOARC_KERNEL void search_arc(StretchTask task, Stack& stack, const NearSinks& sinks,
                                const Sink<StretchTask>& more) const {
    const std::uint32_t b_part = b_nodes[task.b].part;
    ArcFilter filter(view, RoughRun(view.a, view.a_times, a_tree.runs[task.a]), task.arc, task.known, sinks);
    stack.start_with(task);
    for (int steps = 0; !stack.empty(); ++steps) {
      const bool hands_on = steps >= most_steps || !stack.has_room();
      const Pending next = stack.pop();
      task.b = next.nodes.b;
      task.known = filter.known();
      if (task.known.is_whole() && next.bound > on_grid(task.known.least)) continue;
      if (hands_on) {
        more.push(task);
      } else if (b_tree.is_run(task.b)) {
        filter.visit(RoughRun(view.b, view.b_times, b_tree.runs[task.b]), b_nodes[task.b].new_arcs, true);
      } else {
        const std::uint32_t family = b_tree.children(task.b);
        stack.push(
            convert<float>(filter.bounds(b_tree, family, with_new_arcs(family), b_part) * kGridPerRadius),
            [&](int i) {
              return NodePair{task.a, 8 * family + i};
            });
      }
    }
    filter.finish(b_part);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
