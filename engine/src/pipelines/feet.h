// The columns of nearest() and on_arc().
#pragma once

#include "engine/src/pipelines/points.h"
#include "geoarc/nearest.h"
#include "kernels/nearest/hit.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One row for each hit, on the host.
Feet feet_of(Executor& exec, const PointsView& points, const LinesView& lines, const Buffer<Hit>& hits,
             const NearestOptions& options);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
