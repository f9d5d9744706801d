#include "geoarc/nearest.h"

#include <numeric>
#include <vector>

#include "engine/src/arguments.h"
#include "engine/src/batches.h"
#include "engine/src/columns.h"
#include "engine/src/nearest_job.h"
#include "engine/src/workloads.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerPoint = 700e-9;
constexpr std::size_t kBytesPerRow = 57;
constexpr std::size_t kWorkingBytesPerPoint = 160;

void find_feet(Engine& engine, const NearestJob& job, const Stream<Feet>& stream, bool streams) {
  require_valid(job.options.sphere);
  if (!(job.options.within_m >= 0)) throw UsageError("the greatest distance must be 0 or more metres");
  BatchPlan plan{.whole = {.thread_seconds = kSecondsPerPoint * static_cast<double>(job.points.size()),
                           .transfer_bytes = kBytesPerRow * job.points.size(),
                           .round_trips = 8,
                           .longest_walks_s = job.each_feature ? 0 : 1.5e-3},
                 .bytes_per_weight = kWorkingBytesPerPoint,
                 .shared_bytes = index_bytes(job.lines.lines()),
                 .streams = streams};
  plan.least_budget = job.lines.index() != nullptr ? 0 : 2 * plan.shared_bytes;
  plan.whole.add_input(job.points.coordinates);
  add_operand(plan.whole, engine, job.lines);
  if (job.lines.index() == nullptr) require_valid(job.lines.lines());
  SharedOperand shared(job.lines, 1);
  const auto compute = [&](Batch& batch) {
    const Operand lines = shared.for_batch(batch);
    const Points points = batch.slice().points();
    return batch.run([&](auto& exec) {
      return run_nearest(exec, {points, lines, job.options, job.each_feature});
    });
  };
  in_batches(engine, job.points, plan, stream.shares, compute, [&](const Feet& feet, const Slice& slice) {
    shift(engine, feet.point, slice.first_vertex());
    stream.take(as_result(engine, feet), slice.features());
  });
}

Feet feet_of(Engine& engine, const NearestJob& job) {
  std::vector<Feet> batches;
  find_feet(engine, job, collect_in(batches), false);
  return joined(engine, std::move(batches));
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

void nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options,
             const Stream<Feet>& stream) {
  find_feet(engine, {points, lines, options, false}, stream, true);
}

void on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options,
            const Stream<Feet>& stream) {
  find_feet(engine, {points, lines, {options.sphere, options.tolerance_m, options.measures}, true}, stream,
            true);
}

}  // namespace geoarc
