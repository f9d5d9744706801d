// The nearest of polygons, whose insides are at no distance.
#pragma once

#include <functional>

#include "engine/src/index/pipeline/zones.h"
#include "engine/src/ops/nearest/jobs.h"
#include "kernels/near/hit.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Gives one hit for each of these points, in their order: its nearest arc within this distance, or none.
using NearestArcSearch = std::function<Buffer<Hit>(const PointsView& points, double within_m)>;

// One hit for each point, in their order. Requires points that were checked.
Buffer<Hit> hits_among_zones(Executor& exec, const PointsView& points, IndexedZones& zones,
                             const NearestJob& job, const NearestArcSearch& search);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
