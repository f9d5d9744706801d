#include "engine/src/length.h"

#include <cmath>

#include "engine/src/arguments.h"
#include "engine/src/state.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

Lengths on_ellipsoid(Engine& engine, const Lines& lines, const Ellipsoid& ellipsoid, AngleUnit unit) {
  require_valid(Sphere{.radius_m = ellipsoid.equatorial_radius_m});
  if (!(std::abs(ellipsoid.flattening) <= 0.02))
    throw UsageError("the flattening must be from -0.02 to 0.02");
  if (lines.vertices.memory == Memory::kDevice) throw UsageError("lengths on an ellipsoid need host memory");
  engine.state().run({.bound_to = Device::kCpu}, [&](auto& exec) { run_check(exec, lines); });
  return geodesic_lengths(engine, lines, ellipsoid, unit);
}

Lengths measure(Engine& engine, const Lines& lines, const LengthOptions& options, bool with_rows) {
  constexpr double kSecondsPerVertex = 30e-9;
  constexpr double kSecondsPerRow = 60e-9;
  require_valid(lines);
  require_valid(options.sphere);
  if (options.ellipsoid) return on_ellipsoid(engine, lines, *options.ellipsoid, options.sphere.unit);
  const std::size_t rows = with_rows ? lines.feature_count() : 0;
  Workload workload{.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()) +
                                      kSecondsPerRow * static_cast<double>(rows),
                    .transfer_bytes = 3 * sizeof(double) * rows + lines.part_offsets.size_bytes(),
                    .round_trips = 3};
  workload.add_input(lines.vertices);
  return engine.state().run(workload,
                            [&](auto& exec) { return run_length(exec, lines, options.sphere, with_rows); });
}

}  // namespace

Lengths length(Engine& engine, const Lines& lines, const LengthOptions& options) {
  return measure(engine, lines, options, true);
}

Total total_length(Engine& engine, const Lines& lines, const LengthOptions& options) {
  return measure(engine, lines, options, false).total_m;
}

}  // namespace geoarc
