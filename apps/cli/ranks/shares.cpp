#include "ranks/shares.h"

#include <algorithm>

namespace geoarc::cli {
namespace {

// `end_weight` gives the weight at which a share should end, from that at which it starts.
std::vector<FeatureRange> cut(std::int64_t count, const WeightBefore& weight_before,
                              const std::function<std::int64_t(std::int64_t)>& end_weight) {
  std::vector<FeatureRange> shares;
  for (std::int64_t first = 0; shares.empty() || first < count; first = shares.back().end) {
    const std::int64_t wanted = end_weight(weight_before(first));
    std::int64_t end = count;
    for (std::int64_t too_few = first; end - too_few > 1;) {
      const std::int64_t middle = too_few + (end - too_few) / 2;
      (weight_before(middle) >= wanted ? end : too_few) = middle;
    }
    shares.push_back({first, end});
  }
  return shares;
}

}  // namespace

std::vector<FeatureRange> cut_shares(std::int64_t count, int ranks, std::int64_t wanted_weight,
                                     const WeightBefore& weight_before) {
  const std::int64_t all = weight_before(count);
  const std::int64_t each = all / ranks;
  const std::int64_t least = std::clamp(wanted_weight, each / 64, each / 3);
  return cut(count, weight_before, [&](std::int64_t done) {
    return done + std::max(least, std::min((all - done) / ranks / 4, each / 16));
  });
}

std::vector<FeatureRange> cut_paired_shares(std::int64_t count, int ranks, const WeightBefore& bytes_before) {
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 30;
  const std::int64_t bytes = std::min(bytes_before(count) / ranks / 2 + 1, kMostBytes);
  return cut(count, bytes_before, [&](std::int64_t done) { return (done / bytes + 1) * bytes; });
}

}  // namespace geoarc::cli
