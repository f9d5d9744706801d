#include "bin.h"

#include <algorithm>
#include <numeric>

#include "geoarc/bin.h"

namespace geoarc::bench {
namespace {

Points points_of(const Trial& trial) { return {trial.inputs[0].vertices}; }

Outcome outcome_of(const Cells& cells) {
  return {cells.size(),
          checksum_of(cells.id, cells.count, cells.sum, cells.mean, cells.min, cells.max, cells.length_m),
          static_cast<double>(cells.size())};
}

Peer peer(const char* name, double cell_deg, Outcome (*run)(Trial&, const std::vector<std::uint32_t>&)) {
  const auto from_cells = [=](Trial& trial) {
    const auto index = [&](double degrees) { return static_cast<std::uint32_t>(degrees / cell_deg); };
    std::vector<std::uint32_t> cells(points_of(trial).size());
    std::ranges::transform(points_of(trial).coordinates, cells.begin(), [&](LonLat point) {
      return index(point.lat + 90) * index(360) + index(point.lon + 180);
    });
    return run(trial, cells);
  };
  return {name, from_cells};
}

Contender counted(double cell_deg) {
  return [grid = Grid(cell_deg)](Trial& trial) {
    return outcome_of(trial.time([&] { return bin(*trial.engine, points_of(trial), grid); }));
  };
}

// The counts stay where they were made, as they do between batches.
Outcome counted_in_place(Trial& trial) {
  const Grid grid(0.01);
  const auto count = [&] {
    Bins bins(*trial.engine, grid, Binned::kCounts);
    bins.add(points_of(trial));
    bins.occupied_cells();
    return bins;
  };
  Outcome outcome = outcome_of(trial.time(count).cells());
  outcome.checksum.bytes = 0;  // For the floor: none of them moves.
  return outcome;
}

Outcome summed(Trial& trial) {
  std::vector<double> values(points_of(trial).size());
  std::iota(values.begin(), values.end(), 0.1);
  return outcome_of(trial.time([&] { return bin(*trial.engine, points_of(trial), values, Grid(1)); }));
}

Outcome lengths(Trial& trial) {
  return outcome_of(trial.time([&] { return bin(*trial.engine, trial.inputs[0], Grid(0.1)); }));
}

Outcome contacts(Trial& trial) {
  return outcome_of(trial.time([&] {
    Bins bins(*trial.engine, Grid(0.1), Binned::kCounts);
    bins.add_contacts(trial.inputs[0]);
    return bins.cells();
  }));
}

void add_point_jobs(const std::string& layer, const std::string& group, std::vector<Job>& jobs) {
  const std::string name = "bin-" + layer;
  jobs.push_back(
      {name, group, {layer}, counted(0.01), {peer("std::sort, one thread", 0.01, bin_with_std_sort)}});
  Job in_place{name + "-no-download", group, {layer}, counted_in_place};
#ifdef GEOARC_BENCH_CUDA
  in_place.peers.push_back(peer("cub::DeviceRadixSort", 0.01, bin_with_cub_sort));
#endif
  jobs.push_back(in_place);
  jobs.push_back({name + "-1deg", group, {layer}, counted(1), {peer("numpy.bincount", 1, bin_with_numpy)}});
}

}  // namespace

std::vector<Job> bin_jobs() {
  std::vector<Job> jobs = {
      {"bin-routes", "bin", {"routes"}, lengths},
      {"bin-coast", "bin", {"coast"}, lengths},
      {"bin-route-crossings", "bin", {"routes"}, contacts},
      {"bin-uniform-24M-values", "bin", {"uniform-24M"}, summed},
      {"bin-one-cell-24M-values", "bin", {"one-cell-24M"}, summed},
  };
  for (const std::string size : {"5k", "100k", "1M", "24M", "200M"}) {
    for (const std::string spread : {"uniform-", "one-cell-"})
      add_point_jobs(spread + size, size == "200M" ? "bin-200M" : "bin-points", jobs);
  }
  return jobs;
}

}  // namespace geoarc::bench
