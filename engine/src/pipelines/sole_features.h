// For contacts between features: skips the branches of a tree where a feature meets only itself, as a moored
// vessel does a number of times that grows with the square of its fixes.
#pragma once

#include "engine/src/pipelines/tree.h"
#include "kernels/contact/records.h"
#include "kernels/index/node_pairs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr std::uint32_t kSeveralFeatures = UINT32_MAX;

// For each node, the feature that all its runs belong to, or kSeveralFeatures.
inline Buffer<std::uint32_t> sole_features(Executor& exec, const IndexedLines& side) {
  const LinesView lines = side.layer.view();
  const TreeView tree = side.tree.view();
  const std::size_t last_run = side.tree.run_count() - 1;
  const Ranges changes = make_ranges(
      exec, last_run, GEOARC_LAMBDA(std::size_t run) {
        return is_wanted(Pairs::kBetween, lines, tree.runs[run].part, tree.runs[run + 1].part) ? 1U : 0U;
      });
  const std::uint64_t* const changes_before = changes.offsets.data();
  auto buffer = exec.allocate<std::uint32_t>(side.tree.node_count());
  std::uint32_t* const features = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t node) {
        auto first = static_cast<NodeId>(node);
        std::size_t runs = 1;
        for (; !tree.is_run(first); runs *= 8) first = 8 * tree.children(first);
        const bool is_sole =
            first <= last_run && changes_before[first] == changes_before[min(first + runs - 1, last_run)];
        features[node] = is_sole ? lines.feature_of(tree.runs[first].part) : kSeveralFeatures;
      });
  return buffer;
}

// A node with itself stays, since it can stand for that node with its siblings.
inline Buffer<NodePair> between_features(Executor& exec, const Buffer<NodePair>& batch,
                                         const std::uint32_t* a, const std::uint32_t* b) {
  const NodePair* const pairs = batch.data();
  Queue<NodePair> kept;
  kept.make_room(exec, batch.size());
  exec.emit(
      batch.size(),
      GEOARC_LAMBDA(std::size_t i, const Sink<NodePair>& sink) {
        const NodePair pair = pairs[i];
        if (pair.a == pair.b || a[pair.a] != b[pair.b] || a[pair.a] == kSeveralFeatures) sink.push(pair);
      },
      kept);
  return kept.take();
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
