// The spatial index: runs binned by a radix sort, and their bounds reduced upward.
#pragma once

#include <memory>
#include <vector>

#include "engine/src/pipelines/runs.h"
#include "geoarc/intersect.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Copies share their memory.
class Tree {
 public:
  Tree() = default;
  // Checks every coordinate on the way, and throws CoordinateError.
  Tree(Executor& exec, const Layer& layer, const Times& times = {}, const WantedRuns& wanted = {});

  bool empty() const { return runs_.empty(); }
  std::size_t run_count() const { return runs_.size(); }
  std::size_t node_count() const { return 8 * families_.size(); }
  TreeView view() const;  // Requires a tree that is not empty.

  // The lowest level of inner nodes that has at most this many.
  struct Nodes {
    NodeId first;
    std::uint32_t count;
  };
  Nodes top_nodes(std::uint32_t at_most) const;

  // Slabs cost nearly as much as the rest of the tree, and pay only where boxes are crowded.
  bool has_slabs() const { return !slabs_.empty(); }
  void add_slabs(Executor& exec, const LinesView& lines);

  // A copy in which the runs of other parts have empty boxes. `kept` is in the executor's memory.
  Tree only_parts(Executor& exec, const bool* kept) const;

  // The steps of the constructor. Public, because nvcc allows device lambdas only in such functions.
  void enclose_boxes(Executor& exec);
  void add_times(Executor& exec, const LinesView& lines, const Times& times);

  struct Level {
    std::uint32_t first_family;
    std::uint32_t nodes;
  };

 private:
  std::vector<Level> levels_;  // From the runs up to the root.
  Buffer<Run> runs_;
  Buffer<Family> families_;
  Buffer<Slabs> slabs_;
  Buffer<TimeSpans> times_;
};

// For a search against the other tree. Most of a large layer is often far from that, and need not be sorted.
WantedRuns runs_near(const Executor& exec, const Tree& other, const Lines& lines);

// What an Index keeps.
struct IndexedLines {
  Layer layer;
  Tree tree;
};

// The operand's kept index, or a new one without slabs. `input` is for messages, as in Layer.
IndexedLines indexed(Executor& exec, const Operand& operand, int input, const WantedRuns& wanted = {});

}  // namespace GEOARC_TARGET
}  // namespace geoarc
