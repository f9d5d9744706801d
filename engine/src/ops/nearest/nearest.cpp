#include "geoarc/nearest.h"

#include <algorithm>
#include <vector>

#include "engine/src/ops/near/near_batches.h"
#include "engine/src/ops/nearest/jobs.h"
#include "engine/src/runtime/columns.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerRow = 500e-9;
constexpr std::size_t kBytesPerRow = 65;
constexpr std::size_t kWorkingBytesPerRow = 120;

// What one of the calls below asks for.
struct FeetRequest {
  const Operand& a;
  const Operand* b;
  NearestOptions options;
  bool each_feature = false;
  bool has_places_on_a = false;
};

void find_feet(Engine& engine, const FeetRequest& request, const Stream<Feet>& stream, bool streams) {
  const NearestOptions& options = request.options;
  if (options.k == 0) throw UsageError("the number of nearest features must be 1 or more");
  const bool is_timed = options.max_dt != HUGE_VAL;
  const SearchedJob searched(engine,
                             checked_job({request.a,
                                          request.b,
                                          {options.sphere, options.within_m, options.measures, options.max_dt,
                                           is_timed ? options.a_times : std::span<const double>(),
                                           is_timed ? options.b_times : std::span<const double>()},
                                          !options.boundary}));
  const NearJob& job = searched.job();
  const auto b_features = static_cast<std::size_t>(Features(job.searched().lines()).all().end);
  const auto k = static_cast<std::uint32_t>(
      std::clamp<std::size_t>(b_features, 1, std::min<std::size_t>(options.k, INT32_MAX / 2)));
  BatchPlan plan = plan_for(engine, job);
  plan.streams = streams;
  const std::size_t rows = k * static_cast<std::size_t>(Features(job.a.lines()).all().end);
  plan.whole.thread_seconds += kSecondsPerRow * static_cast<double>(rows);
  plan.whole.transfer_bytes += kBytesPerRow * rows;
  if (job.a.is_points()) plan.bytes_per_weight += kWorkingBytesPerRow * k;
  if (job.a.is_points() && !is_timed && !request.each_feature) {
    plan.whole.round_trips -= 20;
    plan.whole.longest_walks_s = 1.5e-3;
  }
  const auto search = [&](Batch& batch, const NearJob& piece) {
    const NearestJob own{piece, k, request.each_feature, options.k > 1, request.has_places_on_a};
    return batch.run([&](auto& exec) { return run_nearest(exec, own); });
  };
  NearBatches(job).run(engine, plan, stream.shares, search,
                       [&](const Feet& feet, const FeatureRange& features) {
                         stream.take(as_result(engine, feet), features);
                       });
}

Feet feet_of(Engine& engine, const FeetRequest& request) {
  std::vector<Feet> batches;
  find_feet(engine, request, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

NearestOptions as_nearest(const OnArcOptions& options) {
  return {.sphere = options.sphere,
          .within_m = options.tolerance_m,
          .measures = options.measures,
          .boundary = true,
          .max_dt = options.max_dt,
          .a_times = options.a_times,
          .b_times = options.b_times};
}

}  // namespace

Feet nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options) {
  return feet_of(engine, {points, &lines, options});
}

Feet nearest(Engine& engine, const Points& points, const Points& targets, const NearestOptions& options) {
  return nearest(engine, points, Operand(targets), options);
}

Feet nearest(Engine& engine, const Points& points, const NearestOptions& options) {
  return feet_of(engine, {points, nullptr, options});
}

Feet nearest_features(Engine& engine, const Operand& a, const Operand& b, const NearestOptions& options) {
  return feet_of(engine, {a, &b, options, false, true});
}

Feet nearest_features(Engine& engine, const Operand& a, const NearestOptions& options) {
  return feet_of(engine, {a, nullptr, options, false, true});
}

Feet on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options) {
  return feet_of(engine, {points, &lines, as_nearest(options), true});
}

Feet on_arc(Engine& engine, const Points& points, const Points& targets, const OnArcOptions& options) {
  return on_arc(engine, points, Operand(targets), options);
}

void nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options,
             const Stream<Feet>& stream) {
  find_feet(engine, {points, &lines, options}, stream, true);
}

void nearest(Engine& engine, const Points& points, const NearestOptions& options,
             const Stream<Feet>& stream) {
  find_feet(engine, {points, nullptr, options}, stream, true);
}

void nearest_features(Engine& engine, const Operand& a, const Operand& b, const NearestOptions& options,
                      const Stream<Feet>& stream) {
  find_feet(engine, {a, &b, options, false, true}, stream, true);
}

void nearest_features(Engine& engine, const Operand& a, const NearestOptions& options,
                      const Stream<Feet>& stream) {
  find_feet(engine, {a, nullptr, options, false, true}, stream, true);
}

void on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options,
            const Stream<Feet>& stream) {
  find_feet(engine, {points, &lines, as_nearest(options), true}, stream, true);
}

}  // namespace geoarc
