// The area that polygons share is a sum along A's boundary inside B, and B's inside A. Each stretch of a ring
// gives the ring's running sum at its end less that at its start. So each crossing adds one term, and so does
// each ring that starts inside the other feature. No crossings are sorted along edges, and no rings are
// assembled.
#pragma once

#include <optional>
#include <vector>

#include "engine/src/index/pipeline/tree_walk.h"
#include "engine/src/ops/overlay/pipeline/indexed_boundaries.h"
#include "engine/src/ops/overlay/pipeline/rows.h"
#include "kernels/contact/records.h"
#include "kernels/overlay/edge_crossing.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The keys of AreaTerms.
struct PairKeys {
  std::uint64_t a_count, b_count;
  std::int64_t a_first;  // With one layer, B's number for A's first feature. Else far below 0.

  GEOARC_INLINE bool wants(std::uint32_t a, std::uint32_t b) const { return a_first + a < b; }
  GEOARC_INLINE std::uint64_t none() const { return a_count * b_count; }
  GEOARC_INLINE std::uint64_t of(std::uint32_t a, std::uint32_t b) const {
    return wants(a, b) ? a * b_count + b : none();
  }
};

struct AreaTerm {
  FixedArea area;
  std::uint64_t key;
};

using TermLists = std::vector<Buffer<AreaTerm>>;

// Two ways to the same terms. The first is over twice as fast, but gives nothing unless all rings are small.
std::optional<TermLists> terms_of_small_rings(Executor& exec, IndexedBoundaries& a, IndexedBoundaries& b,
                                              const PairKeys& keys);
TermLists terms_of_any_rings(Executor& exec, IndexedBoundaries& a, IndexedBoundaries& b,
                             const PairKeys& keys);

struct CrossingTerms {
  BoundariesView a, b;
  PairKeys keys;

  // Appends the terms of those pairs of edges that cross.
  void run(Executor& worker, const Queue<ArcPair>& candidates, Queue<AreaTerm>& terms) const;
};

// Walks two trees, and keeps what find(worker, A's runs, B's runs, pairs of runs, an empty queue) puts in the
// queue.
template <class Found, class Find>
std::vector<Buffer<Found>> collect(Executor& exec, IndexedLines& a, IndexedLines& b, const WalkRules& rules,
                                   const Find& find) {
  struct Collector final : RunPairSink {
    Collector(const Find& finder, int workers) : find(finder), found(workers) {}

    void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& pairs) override {
      Queue<Found> queue;
      find(worker, a_runs, b_runs, pairs, queue);
      if (queue.size > 0) found[worker.worker_number()].push_back(queue.take_copy(worker));
      worker.end_stage("cross edges");
    }

    const Find& find;
    std::vector<std::vector<Buffer<Found>>> found;
  } collector(find, exec.workers());
  if (!a.tree.empty() && !b.tree.empty()) walk_trees(exec, a, b, rules, collector);
  std::vector<Buffer<Found>> all;
  for (const std::vector<Buffer<Found>>& lists : collector.found)
    all.insert(all.end(), lists.begin(), lists.end());
  return all;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
