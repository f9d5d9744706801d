// The search for points that have any number of arcs in reach.
#pragma once

#include "engine/src/pipelines/points.h"
#include "kernels/nearest/hit.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The nearest arc in reach for each of the errands' points or, with `each_feature`, for each point and
// feature. Sorted by point and arc. Long walks are split, and memory grows only with the result.
Buffer<Hit> find_hits(Executor& exec, const Search& search, const PointsView& points,
                      const Buffer<Errand>& errands, bool each_feature);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
