// The columns of nearest() and on_arc().
#pragma once

#include "engine/src/ops/nearest/pipeline/nearest_passes.h"
#include "engine/src/runtime/pipeline/loaded_points.h"
#include "kernels/near/hit.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One row for each hit. The first of the points has this number in the whole input.
Feet feet_of(Executor& exec, const PointsView& points, std::int64_t first_point, const LinesView& lines,
             const Buffer<Hit>& hits, const NearestJob& job);

Feet feet_of(Executor& exec, const LinesView& lines, const ChosenApproaches& chosen, const NearestJob& job);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
