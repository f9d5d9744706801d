// What lies inside polygons. Their rings give the rest: a line that is not in range of them stays on one
// side.
#pragma once

#include "engine/src/ops/near/pipeline/near_query.h"
#include "engine/src/ops/near/pipeline/passes.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// An interval of no length for each part of A that starts in a polygon of B, and for each part of B that
// starts in one of A.
std::vector<Buffer<Interval>> starts_inside(Executor& exec, NearQuery& query);

// The stretches of A's lines from the end of one pass to the next, or to the line's end, that lie in a
// polygon of that pass's feature. Requires that B has polygons.
Buffer<Interval> stretches_inside(Executor& exec, NearQuery& query, const Buffer<PassSpan>& passes);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
