#include "geoarc/snap.h"

#include "job.h"

namespace geoarc::bench {
namespace {

Job snapping(const char* name, const char* layer, double distance_m) {
  const auto run = [distance_m](Trial& trial) {
    const Snapped snapped =
        trial.time([&] { return snap(*trial.engine, {trial.inputs[0].vertices}, {}, {distance_m}); });
    return Outcome{snapped.moved, checksum_of(snapped.a)};
  };
  return {name, "snap", {layer}, run};
}

}  // namespace

std::vector<Job> snap_jobs() {
  return {snapping("snap-coast", "coast", 0.001), snapping("snap-shared-borders", "mosaic", 0.001),
          snapping("snap-jitter", "jitter", 0.001), snapping("snap-chains", "harbour", 20),
          snapping("snap-crowd", "harbour", 1e5)};
}

}  // namespace geoarc::bench
