#include "engine/src/index/pipeline/tree.h"

#include "engine/src/index/jobs.h"
#include "geoarc/error.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

Tree::Tree(Executor& exec, const LoadedLines& layer, const Times& times, const WantedRuns& wanted)
    : parts_{wanted.first_part, wanted.end_part} {
  const Runs runs(exec, layer, times, wanted);
  exec.end_stage("bound runs");
  if (runs.size() == 0) return;
  pack(exec, runs);
  if (times.values != nullptr) add_motions(exec, layer.view(), times, wanted.stays);
  exec.end_stage("sort into tree");
}

void Tree::allocate(Executor& exec, std::size_t runs) {
  levels_ = {{0, static_cast<std::uint32_t>(runs)}};
  do {
    const Level below = levels_.back();
    levels_.push_back({below.first_family + below.families(), below.families()});
  } while (levels_.back().nodes > 1);
  const std::size_t families = std::size_t{levels_.back().first_family} + 1;
  if (8 * families > UINT32_MAX)
    throw InputError("a layer has too many long arcs to index: the limit is 3.7 billion");
  runs_ = exec.allocate<Run>(runs);
  families_ = exec.allocate<Family>(families);
}

void Tree::pack(Executor& exec, const Runs& runs) {
  allocate(exec, runs.size());
  runs.sort_into(exec, runs_.data(), families_.data());
  enclose_boxes(exec);
}

TreeView Tree::view() const {
  return {runs_.data(),
          families_.data(),
          8 * levels_[1].first_family,
          8 * levels_.back().first_family,
          oriented_boxes_.data(),
          motions_.data(),
          features_.data(),
          margins_.data(),
          hull_corners_.data(),
          hull_sizes_.data()};
}

Tree::Nodes Tree::top_nodes(std::uint32_t at_most) const {
  std::size_t level = 1;
  while (levels_[level].nodes > std::max(at_most, 1U)) ++level;
  return {8 * levels_[level].first_family, levels_[level].nodes};
}

void Tree::enclose_boxes(Executor& exec) {
  Family* const families = families_.data();
  const std::size_t runs = runs_.size();
  exec.for_each(
      std::size_t{8} * levels_[0].families() - runs,
      GEOARC_LAMBDA(std::size_t spare) { families[runs / 8].set((runs + spare) % 8, empty_box(), 0, 0); });
  const auto enclose_children = GEOARC_LAMBDA(const NodeSlot& slot) {
    const IndexBox box = slot.is_spare ? empty_box() : enclose(families[slot.below].boxes);
    families[slot.family()].set(slot.lane(), box, is_empty(box) ? 0 : size_of(box), slot.below);
  };
  for (std::size_t level = 1; level < levels_.size(); ++level)
    for_each_in_level(exec, level, enclose_children);
}

Tree Tree::in_pieces(Executor& exec, const LinesView& lines, std::size_t most_added) const {
  Tree tree;
  if (most_added < run_count()) return tree;
  const Run* const runs = runs_.data();
  const auto cuts_in = GEOARC_LAMBDA(std::size_t i) {
    constexpr float kPieceSize = 4 * kLongRunSize;  // Shorter ones gain no more.
    return static_cast<std::uint64_t>(runs[i].vertices == 2 ? runs[i].size / kPieceSize : 0);
  };
  const std::uint64_t cuts = exec.reduce(run_count(), std::uint64_t{0}, cuts_in);
  if (cuts < run_count()) return tree;
  const std::uint64_t stride = ceil_div(cuts, most_added);
  const Ranges pieces = make_ranges(
      exec, run_count(), GEOARC_LAMBDA(std::size_t i) { return 1 + cuts_in(i) / stride; });
  tree.pack(exec, Runs(exec, lines, view(), pieces));
  exec.end_stage("cut long arcs");
  tree.add_oriented_boxes(exec, lines);
  return tree;
}

Tree Tree::rearranged(Executor& exec, const Buffer<NodeId>& order) const {
  const TreeView old = view();
  Tree tree;
  tree.allocate(exec, order.size());
  const NodeId* const nodes = order.data();
  Run* const runs = tree.runs_.data();
  exec.for_each(
      order.size(), GEOARC_LAMBDA(std::size_t i) {
        std::size_t used = i;
        while (nodes[used] == kNoNode) used &= used - 1;  // Towards the first run of its node.
        runs[i] = old.runs[nodes[used]];
      });
  tree.copy_bounds(exec, old, nodes);
  return tree;
}

Tree Tree::with_bounds_of(Executor& exec, const TreeView& source, const NodeId* nodes) const {
  Tree tree;
  tree.levels_ = levels_;
  tree.runs_ = runs_;
  tree.features_ = features_;
  tree.families_ = exec.allocate<Family>(families_.size());
  tree.copy_bounds(exec, source, nodes);
  if (has_oriented_boxes() && source.oriented_boxes != nullptr)
    tree.copy_oriented_boxes(exec, view(), source, nodes);
  return tree;
}

WantedRuns runs_near(const Executor& exec, const Tree& other, const Lines& lines, float margin) {
  constexpr std::size_t kFewVertices = 1024;
  constexpr float kWideMargin = 0.05F * kGridPerRadius;  // Little is that far off, and wider boxes overflow.
  if (other.empty() || margin > kWideMargin ||
      lines.vertices.size() < std::min(kFewVertices, exec.batch_size()))
    return {};
  return {.near = other.view(), .near_margin = static_cast<std::int32_t>(std::ceil(margin))};
}

IndexedLines indexed(Executor& exec, const Operand& operand, int input, const WantedRuns& wanted) {
  if (const Index* index = operand.index()) {
    const IndexJob& job = state_of(*index).job;
    IndexState::Copy& copy = state_of(*index).on(Executor::kDevice);
    if (!copy.is_made) {
      const auto made = std::make_shared<IndexedLines>(
          IndexedLines{LoadedLines(exec, job.lines, job.input), {}, exec.input<double>(job.times.values)});
      made->layer.index_repeats(exec);
      made->tree =
          Tree(exec, made->layer, {made->times.data(), job.times.max_dt}, {.stays = job.times.stays});
      if (job.with_oriented_boxes && !state_of(*index).has_one_vertex_each)
        made->tree.add_oriented_boxes(exec, made->layer.view());
      made->tree.add_features(exec, made->layer.view());
      exec.wait();
      copy.indexed = made;
      copy.is_made = true;
    }
    return *static_cast<const IndexedLines*>(copy.indexed.get());
  }
  LoadedLines layer(exec, operand.lines(), input);
  layer.index_repeats(exec);
  return {layer, Tree(exec, layer, {}, wanted)};
}

Buffer<const double> loaded_times(Executor& exec, const Operand& operand, std::span<const double> times) {
  return has_timed_index(operand) ? indexed(exec, operand, 0).times : exec.input<double>(times);
}

}  // namespace GEOARC_TARGET

template <class Exec>
void run_index(Exec& exec, const Index& index) {
  indexed(exec, index, 0);
}

template void run_index(Executor&, const Index&);

}  // namespace geoarc
