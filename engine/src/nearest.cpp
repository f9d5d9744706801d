#include "geoarc/nearest.h"

#include <numeric>
#include <vector>

#include "engine/src/arguments.h"
#include "engine/src/nearest_job.h"
#include "engine/src/workloads.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerPoint = 700e-9;
constexpr std::size_t kBytesPerRow = 49;

Feet feet_of(Engine& engine, const NearestJob& job) {
  require_valid(job.options.sphere);
  require_valid(job.points);
  if (!(job.options.within_m >= 0)) throw UsageError("the greatest distance must be 0 or more metres");
  Workload workload{.thread_seconds = kSecondsPerPoint * static_cast<double>(job.points.size()),
                    .transfer_bytes = kBytesPerRow * job.points.size(),
                    .round_trips = 8};
  workload.add_input(job.points.coordinates);
  add_operand(workload, engine, job.lines);
  return engine.state().run(workload, [&](auto& exec) { return run_nearest(exec, job); });
}

// Each point is a feature.
class PointsAsLines {
 public:
  explicit PointsAsLines(const Points& points) : points_(points) {
    require_valid(points);
    offsets_.resize(points.size() + 1);
    std::iota(offsets_.begin(), offsets_.end(), 0);
  }

  Lines lines() const { return {points_.coordinates, offsets_, {}, points_.unit}; }

 private:
  Points points_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace

Feet nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options) {
  return feet_of(engine, {points, lines, options, false});
}

Feet nearest(Engine& engine, const Points& points, const Points& targets, const NearestOptions& options) {
  return nearest(engine, points, PointsAsLines(targets).lines(), options);
}

Feet on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options) {
  return feet_of(engine, {points, lines, {options.sphere, options.tolerance_m, options.measures}, true});
}

Feet on_arc(Engine& engine, const Points& points, const Points& targets, const OnArcOptions& options) {
  return on_arc(engine, points, PointsAsLines(targets).lines(), options);
}

}  // namespace geoarc
