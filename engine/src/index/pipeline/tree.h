// The spatial index, a packed Hilbert R-tree: runs sorted along Hilbert's curve, eight to a node, and their
// bounds reduced upward. A search adds the further bounds that it needs.
#pragma once

#include <memory>
#include <vector>

#include "engine/src/index/pipeline/runs.h"
#include "geoarc/index.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One lane of a family. The spare lanes of a level's last family stand for that level's last node.
struct NodeSlot {
  NodeId node;
  std::uint32_t below;  // A leaf's run, or an inner node's family of children.
  bool is_run, is_spare;

  GEOARC_INLINE std::uint32_t family() const { return node / 8; }
  GEOARC_INLINE int lane() const { return TreeView::lane_of(node); }
};

struct PartRange {
  std::uint32_t first = 0, end = 0;

  GEOARC_INLINE bool has(std::uint32_t part) const { return part >= first && part < end; }
};

// Copies share their memory.
class Tree {
 public:
  Tree() = default;
  // Checks every coordinate on the way, and throws CoordinateError.
  Tree(Executor& exec, const LoadedLines& layer, const Times& times = {}, const WantedRuns& wanted = {});

  bool empty() const { return runs_.empty(); }
  std::size_t run_count() const { return runs_.size(); }
  std::size_t node_count() const { return 8 * families_.size(); }
  PartRange parts() const { return parts_; }  // Those of its layer that it was made from.
  TreeView view() const;                      // Requires a tree that is not empty.

  // The lowest level of inner nodes that has at most this many.
  struct Nodes {
    NodeId first;
    std::uint32_t count;
  };
  Nodes top_nodes(std::uint32_t at_most) const;

  // Oriented boxes cost nearly as much as the rest of the tree, and pay only where boxes are crowded.
  bool has_oriented_boxes() const { return !oriented_boxes_.empty(); }
  void add_oriented_boxes(Executor& exec, const LinesView& lines);

  void add_features(Executor& exec, const LinesView& lines);

  // One for each run, in the executor's memory: see WalkRules::margin.
  void add_margins(Executor& exec, const float* of_runs);

  // Does nothing unless some feature stays in one place: see kernels/index/hull.h.
  bool has_hulls() const { return !hull_sizes_.empty(); }
  void add_hulls(Executor& exec, const LinesView& lines);

  // The boxes of long arcs are mostly empty and overlap widely. So this tree has such an arc several times,
  // each with the box of a piece, and a search must allow for meeting it again. It adds at most `most_added`
  // runs. Empty if that would not even double them.
  Tree in_pieces(Executor& exec, const LinesView& lines, std::size_t most_added) const;

  // A tree of these of its runs, in this order. The last places below any node may be left empty with
  // kNoNode.
  Tree rearranged(Executor& exec, const Buffer<NodeId>& order) const;

  // A copy in which run i has the bounds of the node nodes[i] of `source`, or for kNoNode is left out of
  // every search. It has oriented boxes if both trees do. `nodes` is in the executor's memory.
  Tree with_bounds_of(Executor& exec, const TreeView& source, const NodeId* nodes) const;

  // Calls f(NodeSlot) for every lane of every family, level by level upward.
  template <class F>
  void for_each_node(Executor& exec, const F& f, std::size_t grain = Executor::kGrain) const {
    for (std::size_t level = 0; level < levels_.size(); ++level) for_each_in_level(exec, level, f, grain);
  }

  // Steps of the above. Public, because nvcc allows device lambdas only in such functions.
  void allocate(Executor& exec, std::size_t runs);
  void pack(Executor& exec, const Runs& runs);
  void enclose_boxes(Executor& exec);
  void add_motions(Executor& exec, const LinesView& lines, const Times& times, bool has_stays);
  void enclose_oriented_boxes(Executor& exec);
  void copy_oriented_boxes(Executor& exec, const TreeView& own, const TreeView& source, const NodeId* nodes);
  void copy_bounds(Executor& exec, const TreeView& source, const NodeId* nodes);

  struct Level {
    std::uint32_t first_family;
    std::uint32_t nodes;

    std::uint32_t families() const { return static_cast<std::uint32_t>(ceil_div(nodes, 8)); }
  };

  template <class F>
  struct VisitLevel {
    F f;
    Level level;
    std::uint32_t first_below;

    GEOARC_DEVICE void operator()(std::size_t index) const {
      const auto i = static_cast<std::uint32_t>(index);
      f(NodeSlot{8 * level.first_family + i, first_below + min(i, level.nodes - 1), level.first_family == 0,
                 i >= level.nodes});
    }
  };

 private:
  template <class F>
  void for_each_in_level(Executor& exec, std::size_t level, const F& f,
                         std::size_t grain = Executor::kGrain) const {
    exec.for_each(std::size_t{8} * levels_[level].families(),
                  VisitLevel<F>{f, levels_[level], level == 0 ? 0 : levels_[level - 1].first_family}, grain);
  }

  PartRange parts_;
  std::vector<Level> levels_;  // From the runs up to the root.
  Buffer<Run> runs_;
  Buffer<Family> families_;
  Buffer<OrientedBoxes> oriented_boxes_;
  Buffer<Motions> motions_;
  Buffer<FeatureSpans> features_;
  Buffer<Octet<float>> margins_;
  Buffer<Vec3<float>> hull_corners_;
  Buffer<std::uint8_t> hull_sizes_;
};

// For a search against the other tree, within a margin as in WalkRules. Most of a large layer is often far
// from that, and need not be sorted.
WantedRuns runs_near(const Executor& exec, const Tree& other, const Lines& lines, float margin = 0);

// What an Index keeps.
struct IndexedLines {
  LoadedLines layer;
  Tree tree;
  Buffer<const double> times{};  // Only from an index with times.
};

// The operand's kept index, or a new one without oriented boxes. `input` is for messages, as in LoadedLines.
IndexedLines indexed(Executor& exec, const Operand& operand, int input, const WantedRuns& wanted = {});

// The operand's times in the executor's memory, where its index may have them already.
Buffer<const double> loaded_times(Executor& exec, const Operand& operand, std::span<const double> times);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
