#include "clip.h"

#include <numeric>

#include "geoarc/clip.h"

namespace geoarc::bench {
namespace {

Outcome clip_lines(Trial& trial) {
  const Visits rows = trial.time([&] { return clip(*trial.engine, trial.inputs[0], {trial.inputs[1]}); });
  return {rows.size(),
          checksum_of(rows.zone, rows.number, rows.length_m, rows.entry.vertex, rows.entry.fraction,
                      rows.entry.lon, rows.entry.lat, rows.exit.vertex, rows.exit.fraction, rows.exit.lon,
                      rows.exit.lat, rows.entry_dist_m, rows.entry_from, rows.totals.length_m),
          std::accumulate(rows.totals.length_m.begin(), rows.totals.length_m.end(), 0.0)};
}

Outcome clip_points(Trial& trial) {
  const PointsInZones rows =
      trial.time([&] { return clip(*trial.engine, Points{trial.inputs[0].vertices}, {trial.inputs[1]}); });
  return {rows.size(), checksum_of(rows.point, rows.zone), static_cast<double>(rows.size())};
}

Job lines_in(const std::string& zones, bool is_optional) {
  Job job{"routes-in-" + zones, "clip", {"routes", zones}, clip_lines, {}, 1e-9, 0, is_optional};
#ifdef GEOARC_BENCH_S2
  job.peers.push_back({"S2", clip_lines_with_s2});
#endif
  return job;
}

Job points_in(const std::string& zones, bool is_optional) {
  Job job{"points-in-" + zones, "clip", {"even-points", zones}, clip_points, {}, 0, 0, is_optional};
#ifdef GEOARC_BENCH_S2
  job.peers.push_back({"S2", clip_points_with_s2});
#endif
  return job;
}

}  // namespace

std::vector<Job> clip_jobs() {
  return {lines_in("sectors", false), lines_in("airspaces", true), points_in("land", false),
          points_in("countries", true)};
}

}  // namespace geoarc::bench
