#include "nearest.h"

#include <numeric>

#include "geoarc/nearest.h"
#include "near.h"

namespace geoarc::bench {
namespace {

Points points_of(const Trial& trial) { return {trial.inputs[0].vertices}; }

Outcome outcome_of(const Feet& rows) {
  const bool is_readable = rows.distance_m.memory() == Memory::kHost;
  return {
      rows.size(),
      checksum_of(rows.point, rows.b_vertex, rows.distance_m, rows.lon, rows.lat, rows.side, rows.b_dist_m),
      is_readable ? std::accumulate(rows.distance_m.begin(), rows.distance_m.end(), 0.0) : 0};
}

Outcome from_scratch(Trial& trial) {
  return outcome_of(trial.time([&] { return nearest(*trial.engine, points_of(trial), trial.inputs[1]); }));
}

Outcome with_measures(Trial& trial) {
  return outcome_of(trial.time(
      [&] { return nearest(*trial.engine, points_of(trial), trial.inputs[1], {.measures = true}); }));
}

Outcome against_kept_index(Trial& trial) {
  const Index index(*trial.engine, trial.inputs[1]);
  return outcome_of(trial.time([&] { return nearest(*trial.engine, points_of(trial), index); }));
}

Outcome on_arcs(Trial& trial) {
  return outcome_of(trial.time([&] { return on_arc(*trial.engine, points_of(trial), trial.inputs[1]); }));
}

Outcome of_lines(Trial& trial) {
  return outcome_of(trial.time(
      [&] { return nearest_features(*trial.engine, trial.inputs[0], trial.inputs[1], {.k = 3}); }));
}

Job among_points(std::size_t k) {
  const auto run = [k](Trial& trial) {
    const Points targets{trial.inputs[1].vertices};
    return outcome_of(
        trial.time([&] { return nearest(*trial.engine, points_of(trial), targets, {.k = k}); }));
  };
  return {"nearest-" + std::to_string(k) + "-of-points",
          "near",
          {"globe-points", "other-globe-points"},
          run,
          {{"pykdtree", [k](Trial& trial) { return nearest_with_pykdtree(trial, k); }}},
          1e-11};
}

void add_s2([[maybe_unused]] Job& job, [[maybe_unused]] const char* name, [[maybe_unused]] S2Index kind) {
#ifdef GEOARC_BENCH_S2
  job.peers.push_back({name, [=](Trial& trial) { return nearest_with_s2(trial, kind); }});
  job.tolerance = 1e-11;
#endif
}

Job fresh(const char* name, const char* points, const char* lines = "coast") {
  Job job{name, "nearest", {points, lines}, from_scratch};
  add_s2(job, "S2", S2Index::kWhole);
  add_s2(job, "S2, index split over threads", S2Index::kSplit);
  return job;
}

Job kept(const char* name, const char* points) {
  Job job{name, "nearest-kept", {points, "coast"}, against_kept_index};
  job.kept_layers = 1;
  add_s2(job, "S2, index built", S2Index::kPrebuilt);
  return job;
}

}  // namespace

std::vector<Job> nearest_jobs() {
  return {
      among_points(1),
      among_points(8),
      fresh("nearest-1", "1-globe-point"),
      fresh("nearest-1k", "1k-globe-points"),
      fresh("nearest-1m", "globe-points"),
      fresh("nearest-1m-at-sea", "sea-points"),
      fresh("nearest-1m-near-shore", "shore-points"),
      kept("nearest-1-kept", "1-globe-point"),
      kept("nearest-1k-kept", "1k-globe-points"),
      kept("nearest-1m-kept", "globe-points"),
      {"nearest-1k-measured", "nearest-more", {"1k-globe-points", "coast"}, with_measures},
      {"nearest-1m-measured", "nearest-more", {"globe-points", "coast"}, with_measures},
      {"nearest-1m-routes", "nearest-more", {"globe-points", "routes"}, from_scratch},
      {"nearest-1m-airport", "nearest-more", {"globe-points", "airport-10000"}, from_scratch},
      {"nearest-1k-parallel", "nearest-more", {"1k-globe-points", "parallel"}, from_scratch},
      {"nearest-1m-harbour", "nearest-more", {"globe-points", "harbour"}, from_scratch},
      {"nearest-3-borders-of-rivers", "nearest-more", {"rivers", "borders"}, of_lines},
      {"on-arc-rivers", "nearest-more", {"rivers", "rivers"}, on_arcs},
  };
}

}  // namespace geoarc::bench
