#include "engine/src/pipelines/points.h"

#include "geoarc/check.h"
#include "geoarc/error.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct Earlier {
  GEOARC_INLINE std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return min(a, b); }
};

struct IndexIfRefused {
  PointsView points;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    return in_range(points.coordinates[i], points.unit) ? points.count : i;
  }
};

}  // namespace

PointLayer::PointLayer(Executor& exec, const Points& points, int input)
    : input_(input),
      coordinates_(exec.input(points.coordinates)),
      view_{coordinates_.data(), coordinates_.size(), points.unit} {
  exec.end_stage("upload");
}

void PointLayer::check(Executor& exec) const {
  const std::uint64_t first = exec.reduce(view_.count, std::uint64_t{view_.count}, IndexIfRefused{view_},
                                          Earlier{}, 16 * Executor::kGrain);
  if (first == view_.count) return;
  const auto point = exec.download(slice(coordinates_, first, 1));
  throw CoordinateError(input_, {.feature = static_cast<std::int64_t>(first)},
                        check_points(point, view_.unit).value().reason);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
