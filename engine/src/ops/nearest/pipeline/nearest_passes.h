// The nearest features of lines, polygons and tracks, as a search of near() within a reach for each.
#pragma once

#include "engine/src/ops/near/pipeline/passes.h"
#include "engine/src/ops/nearest/jobs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr std::uint32_t kNoApproach = 0xffffffff;

// One row: a feature of A, and one of the approaches or kNoApproach.
struct ChosenApproach {
  std::uint32_t feature, approach;
};

struct ChosenApproaches {
  Buffer<Approach> approaches;
  Buffer<ChosenApproach> rows;
};

ChosenApproaches nearest_passes(Executor& exec, NearQuery& query, const NearestJob& job);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
