// Lengths along lines on an ellipsoid.
#pragma once

#include "engine/src/runtime/pipeline/loaded_lines.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// As lengths_before(), in degrees of the equator. Requires coordinates that are in range.
Buffer<FixedAngle> geodesic_lengths_before(Executor& exec, const LinesView& lines, double flattening);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
