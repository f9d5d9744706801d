#include "engine/src/ops/length/jobs.h"

#include <cmath>

#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/batches.h"
#include "engine/src/runtime/columns.h"
#include "engine/src/runtime/state.h"
#include "kernels/math/fixed_time.h"

namespace geoarc {
namespace {

// On the host, since it reads only two times for each part.
void add_durations(Engine& engine, const Features& lines, std::span<const double> times_s, Lengths& rows) {
  const std::span<const std::int64_t> offsets = lines.lines().part_offsets;
  rows.duration_s = engine.allocate<double>(rows.size());
  FixedTime total = 0;
  for (std::int64_t feature = 0; feature < std::ssize(rows); ++feature) {
    FixedTime sum = 0;
    bool is_known = true;
    for (std::int64_t part = lines.first_part(feature); part < lines.first_part(feature + 1); ++part) {
      if (offsets[part] == offsets[part + 1]) continue;
      const Duration duration(times_s.data(), offsets[part], 0, offsets[part + 1] - 1, 0);
      sum += duration.time;
      is_known = is_known && duration.is_known;
    }
    rows.duration_s[feature] = is_known ? to_seconds(sum).hi : NAN;
    total += is_known ? sum : 0;
  }
  (rows.total_s += to_seconds(total).hi) += to_seconds(total).lo;
}

void measure(Engine& engine, const Lines& lines, const LengthOptions& options, bool with_rows,
             const Stream<Lengths>& stream) {
  constexpr double kSecondsPerVertex = 30e-9;
  constexpr double kSecondsPerRow = 60e-9;
  require_offsets(lines);
  const Sphere sphere = options.ellipsoid ? options.ellipsoid->in(options.sphere.unit) : options.sphere;
  require_valid(sphere);
  require_vertex_times(options.times_s, lines);
  const std::size_t rows = with_rows ? lines.feature_count() : 0;
  BatchPlan plan{.whole = {.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()) +
                                             kSecondsPerRow * static_cast<double>(rows),
                           .transfer_bytes = 3 * sizeof(double) * rows + lines.part_offsets.size_bytes(),
                           .round_trips = 3},
                 .bytes_per_weight = 20};
  plan.whole.add_input(lines.vertices);
  const auto compute = [&](Batch& batch) {
    const Lines& some = batch.slice().lines();
    return batch.run([&](auto& exec) { return run_length(exec, some, sphere, with_rows); });
  };
  in_batches(engine, lines, plan, stream.shares, compute, [&](Lengths lengths, const Slice& slice) {
    if (!options.times_s.empty())
      add_durations(engine, slice.lines(), slice.part_of<const double>(options.times_s), lengths);
    stream.take(as_result(engine, lengths), slice.features());
  });
}

}  // namespace

Lengths length(Engine& engine, const Lines& lines, const LengthOptions& options) {
  std::vector<Lengths> batches;
  measure(engine, lines, options, true, collect_in(batches));
  Total total_m;
  Total total_s;
  for (const Lengths& batch : batches) {
    total_m += batch.total_m;
    total_s += batch.total_s;
  }
  Lengths all = joined(engine, std::move(batches));
  all.total_m = total_m;
  all.total_s = total_s;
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
