// The search for the features that are nearest to points, where times do not count.
#pragma once

#include "engine/src/index/pipeline/tree.h"
#include "engine/src/ops/nearest/jobs.h"
#include "engine/src/runtime/pipeline/loaded_points.h"
#include "kernels/near/hit.h"
#include "kernels/nearest/shortlist.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// For walks by this many work items. `big_lists` gets the room for their lists.
NearestSearch nearest_search(Executor& exec, IndexedLines& target, const NearestJob& job,
                             std::size_t work_items, Buffer<Candidate>& big_lists);

// For each point in turn, k hits: the nearest arcs of its nearest features within this distance, nearest
// first, and then empty ones. With one input, point i is B's feature `first_feature` + i. Requires checked
// points.
Buffer<Hit> nearest_arcs(Executor& exec, const PointsView& points, std::uint32_t first_feature,
                         IndexedLines& target, const NearestJob& job, double within_m);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
