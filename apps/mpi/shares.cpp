#include "apps/mpi/shares.h"

#include <algorithm>

namespace geoarc::mpi {

Schedule cut_shares(std::int64_t count, int ranks, const WeightBefore& weight_before) {
  const std::int64_t all = weight_before(count);
  const std::int64_t each = all / ranks;
  std::vector<FeatureRange> shares;
  for (std::int64_t first = 0; shares.empty() || first < count; first = shares.back().end) {
    const std::int64_t done = weight_before(first);
    const std::int64_t wanted = done + std::clamp((all - done) / ranks / 4, each / 64, each / 16);
    std::int64_t end = count;
    for (std::int64_t too_few = first; end - too_few > 1;) {
      const std::int64_t middle = too_few + (end - too_few) / 2;
      (weight_before(middle) >= wanted ? end : too_few) = middle;
    }
    shares.push_back({first, end});
  }
  return {shares};
}

Schedule shares_in_turn(std::int64_t count) {
  Schedule schedule{.shares = {}, .is_in_turn = true};
  for (std::int64_t thing = 0; thing < count; ++thing) schedule.shares.push_back({thing, thing + 1});
  return schedule;
}

}  // namespace geoarc::mpi
