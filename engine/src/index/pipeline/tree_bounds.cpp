// The bounds that a tree has besides its boxes, each found for the runs and reduced upward.
#include "engine/src/index/pipeline/tree.h"
#include "kernels/index/fit_oriented_box.h"
#include "kernels/index/hull.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

GEOARC_INLINE Motion around_children(const IndexBox& box, const Motions& children) {
  return at_rest(box, least(children.from), greatest(children.until));
}

// An overlap that starts at a run's last vertex has the time at which the line leaves there, which may be
// after a stay that is not in the tree. One that passes a ring's close may have its times from yet another
// place.
GEOARC_INLINE Motion motion_for_contacts(const LinesView& lines, const Times& times, const Run& run,
                                         const IndexBox& box) {
  const Line line = lines.line(run.part);
  const VertexIndex next = line.arc_after(run.first + max(run.vertices, 2U) - 2);
  const double leaving = times.values[next != kNoVertex ? next : run.first + run.vertices - 1];
  const Motion motion = motion_of_run(rough_points(lines, run), box, times.of(run), leaving);
  return line.is_ring() ? at_rest(box, motion.from, motion.until) : motion;
}

GEOARC_INLINE bool may_have_hull(const TreeView& tree, NodeId node) {
  return !is_empty(tree.box(node)) && tree.size(node) <= kLargestHullSize && tree.has_one_feature(node);
}

GEOARC_INLINE bool starts_hulls(const TreeView& tree, NodeId node) {
  return may_have_hull(tree, node) && stays_in_place(tree, node);
}

// A vessel that swings at anchor stays in place only over hours. So each inner node that does is marked for a
// hull, with all below it. It takes the nodes from the root down.
struct MarkHulls {
  TreeView tree;

  GEOARC_INLINE void operator()(const NodeSlot& slot) const {
    if (tree.hull_sizes[slot.node] == 0 && !starts_hulls(tree, slot.node)) return;
    tree.hull_sizes[slot.node] = 1;
    for (NodeId child = 8 * slot.below; child < 8 * slot.below + 8; ++child)
      tree.hull_sizes[child] = is_empty(tree.box(child)) ? 0 : 1;
  }
};

struct FitHulls {
  LinesView lines;
  TreeView tree;  // With its features and marks, and the arrays to fill.

  GEOARC_INLINE void operator()(const NodeSlot& slot) const {
    Vec3<float>* const corners = tree.hull_corners + first_corner(tree, slot.node);
    const std::uint32_t count = slot.is_run ? of_run(slot.node, corners) : of_inner(slot, corners);
    tree.hull_sizes[slot.node] = static_cast<std::uint8_t>(count);
  }

 private:
  GEOARC_INLINE std::uint32_t of_run(NodeId node, Vec3<float>* corners) const {
    if (!may_have_hull(tree, node)) return 0;
    const RunPoints offsets = rough_points(lines, tree.runs[node]) * double{kGridPerRadius} -
                              in_all_lanes(convert<double>(tree.box(node).low));
    GEOARC_UNROLL for (int i = 0; i < 8; ++i) corners[i] = convert<float>(lane(offsets, i));
    return tree.runs[node].vertices;
  }

  GEOARC_INLINE std::uint32_t of_inner(const NodeSlot& slot, Vec3<float>* corners) const {
    if (tree.hull_sizes[slot.node] == 0) return 0;  // It is not marked.
    for (NodeId child = 8 * slot.below; child < 8 * slot.below + 8; ++child) {
      if (tree.hull_sizes[child] == 0 && !is_empty(tree.box(child))) return 0;
    }
    return HullWrapper(tree, slot.node).wrap(corners);
  }
};

}  // namespace

void Tree::add_motions(Executor& exec, const LinesView& lines, const Times& times, bool has_stays) {
  motions_ = exec.allocate<Motions>(families_.size());
  Motions* const motions = motions_.data();
  const TreeView tree = view();
  const auto last_run = static_cast<std::uint32_t>(runs_.size() - 1);
  const auto fit = GEOARC_LAMBDA(const NodeSlot& slot) {
    if (!slot.is_run) {
      const IndexBox box = enclose(tree.families[slot.below].boxes);
      return set_lane(motions[slot.family()], slot.lane(), around_children(box, motions[slot.below]));
    }
    prefetch_run(lines, times.values, tree.runs[min(slot.below + 4, last_run)]);
    const Run run = tree.runs[slot.below];
    const IndexBox box = tree.box(slot.below);
    const Octet<double> of_run = times.of(run);
    set_lane(motions[slot.family()], slot.lane(),
             has_stays ? motion_of_run(rough_points(lines, run), box, of_run, of_run[kRunArcs])
                       : motion_for_contacts(lines, times, run, box));
  };
  for_each_node(exec, fit, 8 * kHeavyGrain);
}

void Tree::add_features(Executor& exec, const LinesView& lines) {
  if (empty() || !features_.empty()) return;
  features_ = exec.allocate<FeatureSpans>(families_.size());
  FeatureSpans* const spans = features_.data();
  const Run* const runs = runs_.data();
  for_each_node(
      exec, GEOARC_LAMBDA(const NodeSlot& slot) {
        const std::uint32_t own = slot.is_run ? lines.feature_of(runs[slot.below].part) : 0;
        spans[slot.family()].first.set(slot.lane(), slot.is_run ? own : least(spans[slot.below].first));
        spans[slot.family()].last.set(slot.lane(), slot.is_run ? own : greatest(spans[slot.below].last));
      });
}

void Tree::add_margins(Executor& exec, const float* of_runs) {
  margins_ = exec.allocate<Octet<float>>(families_.size());
  Octet<float>* const margins = margins_.data();
  for_each_node(
      exec, GEOARC_LAMBDA(const NodeSlot& slot) {
        margins[slot.family()].set(slot.lane(),
                                   slot.is_run ? of_runs[slot.below] : greatest(margins[slot.below]));
      });
}

void Tree::add_hulls(Executor& exec, const LinesView& lines) {
  if (empty() || has_hulls()) return;
  add_features(exec, lines);
  const TreeView tree = view();
  // Winding lines have a few nodes that stay in place by chance, but hardly eight full ones in a row.
  const auto is_due = GEOARC_LAMBDA(std::size_t i) {
    const auto first = static_cast<NodeId>(tree.first_inner + 8 * i);
    bool all_stay = true;
    for (NodeId node = first; node < first + 8; ++node)
      all_stay = all_stay && starts_hulls(tree, node) && !is_empty(tree.box(8 * tree.children(node) + 7));
    return std::uint64_t{all_stay ? 1U : 0U};
  };
  if (exec.reduce((node_count() - tree.first_inner) / 8, std::uint64_t{0}, is_due) == 0) return;
  hull_corners_ = exec.allocate<Vec3<float>>(first_corner(tree, node_count()));
  hull_sizes_ = filled<std::uint8_t>(exec, node_count(), 0);
  for (std::size_t level = levels_.size() - 1; level > 0; --level)
    for_each_in_level(exec, level, MarkHulls{view()});
  for_each_node(exec, FitHulls{lines, view()}, kHeavyGrain);
  exec.end_stage("fit hulls");
}

// Each lane group is fitted at once. A spare lane repeats its level's last node.
void Tree::add_oriented_boxes(Executor& exec, const LinesView& lines) {
  if (empty() || has_oriented_boxes()) return;
  oriented_boxes_ = exec.allocate<OrientedBoxes>(families_.size());
  OrientedBoxes* const oriented_boxes = oriented_boxes_.data();
  const Run* const runs = runs_.data();
  const std::size_t last_run = runs_.size() - 1;
  exec.for_each(
      std::size_t{8} * levels_[0].families() / kLanes,
      GEOARC_LAMBDA(std::size_t group) {
        const std::size_t first = group * kLanes;
        LaneRuns some;
        for (int i = 0; i < kLanes; ++i) {
          some.set(i, runs[min(first + i, last_run)]);
          prefetch_run(lines, nullptr, runs[min(first + i + 2 * kLanes, last_run)]);
        }
        store_oriented_boxes(oriented_boxes[first / 8], first % 8, oriented_boxes_of_runs(lines, some));
      },
      kHeavyGrain);
  enclose_oriented_boxes(exec);
}

void Tree::enclose_oriented_boxes(Executor& exec) {
  OrientedBoxes* const oriented_boxes = oriented_boxes_.data();
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    OrientedBoxes* const here = oriented_boxes + levels_[level].first_family;
    const OrientedBoxes* const below = oriented_boxes + levels_[level - 1].first_family;
    const std::size_t last = levels_[level].nodes - 1;
    exec.for_each(
        std::size_t{8} * levels_[level].families() / kLanes,
        GEOARC_LAMBDA(std::size_t group) {
          const std::size_t first = group * kLanes;
          const auto children = [&](int i) -> const OrientedBoxes& { return below[min(first + i, last)]; };
          store_oriented_boxes(here[first / 8], first % 8, oriented_boxes_of_nodes(children));
        },
        kHeavyGrain);
  }
  exec.end_stage("fit oriented boxes");
}

// A run that is left out keeps its own, which does no harm.
void Tree::copy_oriented_boxes(Executor& exec, const TreeView& own, const TreeView& source,
                               const NodeId* nodes) {
  oriented_boxes_ = exec.allocate<OrientedBoxes>(families_.size());
  OrientedBoxes* const oriented_boxes = oriented_boxes_.data();
  for_each_in_level(
      exec, 0, GEOARC_LAMBDA(const NodeSlot& slot) {
        const NodeId node = nodes[slot.below];
        set_lane(oriented_boxes[slot.family()], slot.lane(),
                 node != kNoNode ? source.oriented_box(node) : own.oriented_box(slot.below));
      });
  enclose_oriented_boxes(exec);
}

// Requires a tree with its runs, and room for its families.
void Tree::copy_bounds(Executor& exec, const TreeView& source, const NodeId* nodes) {
  Family* const families = families_.data();
  const Run* const runs = runs_.data();
  const auto margin_buffer = exec.allocate<float>(source.margins != nullptr ? runs_.size() : 0);
  float* const margins = margin_buffer.data();
  exec.for_each(
      runs_.size(), GEOARC_LAMBDA(std::size_t i) {
        const bool is_kept = nodes[i] != kNoNode;
        families[i / 8].set(i % 8, is_kept ? source.box(nodes[i]) : empty_box(),
                            is_kept ? source.size(nodes[i]) : 0, runs[i].first);
        if (source.margins != nullptr) margins[i] = is_kept ? source.margin(nodes[i]) : 0;
      });
  enclose_boxes(exec);
  if (source.margins != nullptr) add_margins(exec, margins);
  if (source.motions == nullptr) return;
  motions_ = exec.allocate<Motions>(families_.size());
  Motions* const motions = motions_.data();
  for_each_node(
      exec, GEOARC_LAMBDA(const NodeSlot& slot) {
        Motion motion{HUGE_VAL, -HUGE_VAL, {}, {}, 0, 0};
        if (!slot.is_run) {
          motion = around_children(enclose(families[slot.below].boxes), motions[slot.below]);
        } else if (const NodeId node = nodes[slot.below]; node != kNoNode) {
          motion = source.motion(node);
        }
        set_lane(motions[slot.family()], slot.lane(), motion);
      });
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
