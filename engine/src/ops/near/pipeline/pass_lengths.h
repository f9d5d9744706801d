// The lengths of passes.
#pragma once

#include "engine/src/ops/near/pipeline/passes.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One for each pass: the exact sum of its whole arcs, and of the fractions of its first and last.
Buffer<double> pass_lengths_m(Executor& exec, const NearView& view, const Buffer<PassSpan>& passes);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
