#include "geoarc/split.h"

#include "job.h"

namespace geoarc::bench {
namespace {

Outcome split_lines(Trial& trial) {
  const std::vector<Lines>& in = trial.inputs;
  const SplitOptions options{.times_s = trial.times[0]};
  const Pieces rows = trial.time([&] {
    return in.size() == 1 ? split(*trial.engine, in[0], options)
                          : split(*trial.engine, in[0], in[1], options);
  });
  return {rows.size(), checksum_of(rows.number, rows.length_m, rows.duration_s, rows.vertex, rows.fraction,
                                   rows.lon, rows.lat, rows.start_dist_m)};
}

}  // namespace

// Each is to be compared with the job of intersect that has the rest of its name.
std::vector<Job> split_jobs() {
  return {{"split-rivers-x-coast", "split", {"rivers", "coast"}, split_lines},
          {"split-routes-x-coast", "split", {"routes", "coast"}, split_lines},
          {"split-routes", "split", {"routes"}, split_lines},
          {"split-coast", "split", {"coast"}, split_lines},
          {"split-tracks", "split", {"tracks"}, split_lines},
          {"split-harbour", "split", {"harbour"}, split_lines},
          {"split-shared-borders", "split", {"mosaic"}, split_lines}};
}

}  // namespace geoarc::bench
