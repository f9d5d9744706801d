#include "engine/src/length.h"

#include <cmath>

#include "engine/src/arguments.h"
#include "engine/src/batches.h"
#include "engine/src/columns.h"
#include "engine/src/state.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

void require_valid(const Ellipsoid& ellipsoid, const Lines& lines) {
  require_valid(Sphere{.radius_m = ellipsoid.equatorial_radius_m});
  if (!(std::abs(ellipsoid.flattening) <= 0.02))
    throw UsageError("the flattening must be from -0.02 to 0.02");
  if (lines.vertices.memory == Memory::kDevice) throw UsageError("lengths on an ellipsoid need host memory");
}

void measure(Engine& engine, const Lines& lines, const LengthOptions& options, bool with_rows,
             const Stream<Lengths>& stream) {
  constexpr double kSecondsPerVertex = 30e-9;
  constexpr double kSecondsPerRow = 60e-9;
  require_offsets(lines);
  require_valid(options.sphere);
  if (options.ellipsoid) require_valid(*options.ellipsoid, lines);
  const std::size_t rows = with_rows ? lines.feature_count() : 0;
  BatchPlan plan{.whole = {.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()) +
                                             kSecondsPerRow * static_cast<double>(rows),
                           .transfer_bytes = 3 * sizeof(double) * rows + lines.part_offsets.size_bytes(),
                           .round_trips = 3},
                 .bytes_per_weight = 20};
  plan.whole.add_input(lines.vertices);
  if (options.ellipsoid) plan.whole.bind(Device::kCpu);
  const auto compute = [&](Batch& batch) {
    const Lines& some = batch.slice().lines();
    if (!options.ellipsoid)
      return batch.run([&](auto& exec) { return run_length(exec, some, options.sphere, with_rows); });
    batch.run([&](auto& exec) { run_check(exec, some); });
    return geodesic_lengths(engine, some, *options.ellipsoid, options.sphere.unit);
  };
  in_batches(engine, lines, plan, stream.shares, compute, [&](const Lengths& lengths, const Slice& slice) {
    stream.take(as_result(engine, lengths), slice.features());
  });
}

}  // namespace

Lengths length(Engine& engine, const Lines& lines, const LengthOptions& options) {
  std::vector<Lengths> batches;
  measure(engine, lines, options, true, collect_in(batches));
  Total total_m;
  for (const Lengths& batch : batches) total_m += batch.total_m;
  Lengths all = joined(engine, std::move(batches));
  all.total_m = total_m;
  return all;
}

void length(Engine& engine, const Lines& lines, const LengthOptions& options, const Stream<Lengths>& stream) {
  measure(engine, lines, options, true, stream);
}

Total total_length(Engine& engine, const Lines& lines, const LengthOptions& options, const Shares& shares) {
  Total total_m;
  measure(engine, lines, options, false,
          {[&](const Lengths& batch, const FeatureRange&) { total_m += batch.total_m; }, shares});
  return total_m;
}

}  // namespace geoarc
