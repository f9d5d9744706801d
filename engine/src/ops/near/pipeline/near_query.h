// The inputs of a search for what is near, checked and indexed.
#pragma once

#include <optional>

#include "engine/src/index/pipeline/zones.h"
#include "engine/src/ops/near/jobs.h"
#include "kernels/index/node_pairs.h"
#include "kernels/near/records.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// What a search is for: the passes of each pair of features once, or the least distance from each feature of
// A to every other.
enum class NearGoal : std::uint8_t { kPasses, kLeastDistances };

class NearQuery {
 public:
  // `indexed_b` is B as indexed() gives it, if the caller has that already.
  NearQuery(Executor& exec, const NearJob& near_job, NearGoal goal, const IndexedLines* indexed_b = nullptr);

  // Looks no further from each feature of A than this chord, in radii.
  void limit_reach(Executor& exec, const Buffer<double>& of_features);

  // Leaves with the inputs' indexes what the search has added to their polygons.
  void finish(Executor& exec) const;

  NearView view() const;
  bool has_nothing() const { return a.tree.empty() || b.tree.empty(); }

  // For a walk of both trees, or with `one_tree` of B's with itself.
  WalkRules rules(bool as_one_tree) const;

  // A step of the constructor. Public, because nvcc allows device lambdas only in such functions.
  void find_groups(Executor& exec);

  const NearJob& job;
  IndexedLines a, b;
  bool one_tree = false;
  std::uint32_t first_part = 0, end_part = 0;  // Of A, whose passes are wanted.
  Buffer<const double> a_times, b_times;       // A's also where max_dt does not apply.
  std::optional<IndexedZones> a_zones, b_zones;

 private:
  void build_trees(Executor& exec, const IndexedLines* indexed_b);

  NearGoal goal_;
  bool are_points_;
  Range range_;
  Buffer<VertexIndex> groups_;
  Buffer<double> reaches_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
