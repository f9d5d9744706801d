#include <s2/s2closest_edge_query.h>

#include <map>

#include "near.h"
#include "peers/s2_index.h"

namespace geoarc::bench {

// One query for each arc. S2 has no entries or exits to give.
Outcome lines_within_with_s2(Trial& trial, double within_m) {
  const std::uint64_t pairs = trial.time([&] {
    const Indexed indexed(trial.inputs[1], trial.threads, 1);
    const std::vector<S2Point> points = to_points(trial.inputs[0], trial.threads);
    const std::span<const std::int64_t> offsets = trial.inputs[0].part_offsets;
    std::uint64_t count = 0;
#pragma omp parallel num_threads(trial.threads) reduction(+ : count)
    {
      S2ClosestEdgeQuery query(&indexed.shares[0].index);
      query.mutable_options()->set_include_interiors(false);
      query.mutable_options()->set_inclusive_max_distance(S1Angle::Radians(within_m / kEarthRadiusM));
      std::vector<S2ClosestEdgeQuery::Result> found;
#pragma omp for schedule(dynamic, 16)
      for (std::size_t line = 1; line < offsets.size(); ++line) {
        std::map<int, S1ChordAngle> least;
        for (std::int64_t arc = offsets[line - 1]; arc + 1 < offsets[line]; ++arc) {
          S2ClosestEdgeQuery::EdgeTarget target(points[arc], points[arc + 1]);
          query.FindClosestEdges(&target, &found);
          for (const S2ClosestEdgeQuery::Result& result : found) {
            S1ChordAngle& own = least.try_emplace(result.shape_id(), result.distance()).first->second;
            own = std::min<S1ChordAngle>(own, result.distance());
          }
        }
        count += least.size();
      }
    }
    return count;
  });
  return {pairs, {}, static_cast<double>(pairs)};
}

}  // namespace geoarc::bench
