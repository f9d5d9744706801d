#include "engine/src/runtime/pipeline/loaded_points.h"

#include "engine/src/runtime/pipeline/first_index.h"
#include "geoarc/check.h"
#include "geoarc/error.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct IndexIfRefused {
  PointsView points;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    return in_range(points.coordinates[i], points.unit) ? kNoIndex : i;
  }
};

}  // namespace

LoadedPoints::LoadedPoints(Executor& exec, const Points& points, int input)
    : input_(input),
      coordinates_(exec.input(points.coordinates)),
      view_{coordinates_.data(), coordinates_.size(), points.unit} {
  exec.end_stage("upload");
}

void LoadedPoints::check(Executor& exec) const {
  const std::uint64_t first = first_index(exec, view_.count, IndexIfRefused{view_}, 16 * Executor::kGrain);
  if (first == kNoIndex) return;
  const auto point = exec.download(slice(coordinates_, first, 1));
  throw CoordinateError(input_, {.feature = static_cast<std::int64_t>(first)},
                        check_points(point, view_.unit).value().reason);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
