// Cutting a job into the shares that ranks are dealt.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "geoarc/stream.h"

namespace geoarc::cli {

// A guess at the work before each of `count` things, which ascends from 0 and is also asked for `count`.
using WeightBefore = std::function<std::int64_t(std::int64_t)>;

// At least one range, which together cover the things. They shrink towards the end, so that the ranks finish
// together. They grow to `wanted_weight` as far as each rank still gets a few.
std::vector<FeatureRange> cut_shares(std::int64_t count, int ranks, std::int64_t wanted_weight,
                                     const WeightBefore& weight_before);

// For shares that are each paired with all later ones. Every share costs a pass over those, so there are only
// two for each rank, unless they would be too large. They are equal, so their work shrinks towards the end.
std::vector<FeatureRange> cut_paired_shares(std::int64_t count, int ranks, const WeightBefore& bytes_before);

}  // namespace geoarc::cli
