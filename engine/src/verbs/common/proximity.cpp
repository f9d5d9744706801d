#include "engine/src/verbs/common/proximity.h"

#include <algorithm>
#include <cmath>

namespace geoarc::verbs {
namespace {

bool has_multipoints(const io::Layer& layer) {
  const auto has_several = [](std::int64_t first, std::int64_t end) { return end - first > 1; };
  return std::ranges::adjacent_find(layer.feature_offsets, has_several) != layer.feature_offsets.end();
}

}  // namespace

SearchedFeatures::SearchedFeatures(const Inputs& inputs)
    : inputs_(inputs),
      are_points_(inputs.a().kind == io::GeometryKind::kPoints &&
                  (inputs.has_b() || !has_multipoints(inputs.a()))) {}

Operand SearchedFeatures::operand() const {
  return are_points_ ? Operand(inputs_.a().points()) : inputs_.first.areas(inputs_.engine);
}

std::span<const double> times_for_search(const io::Layer& layer, double max_dt) {
  if (std::isinf(max_dt)) return layer.times_s;
  const std::span<const double> times_s = times_for_max_dt(layer);
  const auto missing = std::ranges::find_if(times_s, [](double time_s) { return std::isnan(time_s); });
  if (missing == times_s.end()) return times_s;
  throw layer.refusal(Locator(layer.lines())(missing - times_s.begin()),
                      "it has no time. Leave it out with --where, or ignore times with --max-dt any");
}

}  // namespace geoarc::verbs
