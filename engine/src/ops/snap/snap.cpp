#include "geoarc/snap.h"

#include <string>

#include "engine/src/ops/snap/jobs.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/columns.h"
#include "engine/src/runtime/state.h"
#include "geoarc/error.h"

namespace geoarc {

Snapped snap(Engine& engine, const Points& a, const Points& b, const SnapOptions& options) {
  constexpr double kSecondsPerVertex = 80e-9;
  const std::size_t count = a.size() + b.size();
  require_valid(Sphere{.radius_m = options.radius_m});
  if (!(options.distance_m >= 0)) throw UsageError("the distance to snap over must be 0 or more metres");
  if (a.unit != b.unit && a.size() != 0 && b.size() != 0) {
    throw UsageError("inputs are snapped together only if both are in degrees or both in radians");
  }
  if (count > kMaxVertices) {
    throw InputError("at most " + std::to_string(kMaxVertices) + " vertices can be snapped together");
  }
  Workload workload{.thread_seconds = kSecondsPerVertex * static_cast<double>(count),
                    .transfer_bytes = sizeof(LonLat) * count,
                    .round_trips = 10};
  workload.add_input(a.coordinates);
  workload.add_input(b.coordinates);
  return as_result(engine,
                   state_of(engine).run(workload, [&](auto& exec) { return run_snap(exec, a, b, options); }));
}

}  // namespace geoarc
