// How time grows with the input, up to a billion arcs.
#include <algorithm>

#include "geoarc/bin.h"
#include "geoarc/clip.h"
#include "geoarc/densify.h"
#include "geoarc/intersect.h"
#include "geoarc/length.h"
#include "geoarc/nearest.h"
#include "job.h"

namespace geoarc::bench {
namespace {

Points points_of(const Lines& lines) { return {lines.vertices}; }

Outcome contacts(Trial& trial) {
  const Contacts rows =
      trial.time([&] { return intersect(*trial.engine, trial.inputs[0], trial.inputs[1]); });
  const Checksum checksum = checksum_of(rows.kind, rows.a_vertex, rows.b_vertex, rows.lon, rows.lat);
  return {rows.size(), checksum, static_cast<double>(checksum.hash >> 16)};
}

Outcome contacts_in_2_gb(Trial& trial) {
  if (!find_gpu()) return {};
  Engine engine({.device = Device::kGpu, .threads = trial.threads, .gpu_memory_bytes = 2'000'000'000});
  trial.engine = &engine;
  return contacts(trial);
}

Outcome lengths(Trial& trial) {
  const Lengths rows = trial.time([&] { return length(*trial.engine, trial.inputs[0]); });
  return {rows.size(), checksum_of(rows.length_m)};
}

Outcome dense_vertices(Trial& trial) {
  const Densified dense =
      trial.time([&] { return densify(*trial.engine, trial.inputs[0], {.tolerance_m = 10}); });
  return {dense.vertices.size(), checksum_of(dense.vertices)};
}

Outcome cells(Trial& trial) {
  const Cells rows = trial.time([&] { return bin(*trial.engine, trial.inputs[0], Grid(1)); });
  return {rows.size(), checksum_of(rows.id, rows.length_m)};
}

Outcome visits(Trial& trial) {
  const Visits rows =
      trial.time([&] { return clip(*trial.engine, trial.inputs[0], Polygons{trial.inputs[1]}); });
  return {rows.size(), checksum_of(rows.zone, rows.length_m)};
}

template <bool kOnArc>
Outcome feet(Trial& trial) {
  const Points points = points_of(trial.inputs[0]);
  const Feet rows = trial.time([&] {
    return kOnArc ? on_arc(*trial.engine, points, trial.inputs[1], {.tolerance_m = 100})
                  : nearest(*trial.engine, points, trial.inputs[1]);
  });
  return {rows.size(), checksum_of(rows.b_vertex, rows.distance_m)};
}

}  // namespace

std::vector<Job> scale_jobs() {
  const struct {
    std::string verb;
    Contender run;
    std::vector<std::string> other;
  } verbs[] = {{"intersect", contacts, {"borders"}}, {"length", lengths, {}},
               {"densify", dense_vertices, {}},      {"bin", cells, {}},
               {"clip", visits, {"sectors"}},        {"nearest", feet<false>, {"borders"}},
               {"on-arc", feet<true>, {"borders"}}};
  std::vector<Job> jobs;
  for (const auto& [verb, run, other] : verbs) {
    for (const int arcs : {1'500'000, 15'000'000, 15'000, 150'000}) {
      const std::string size = std::to_string(arcs);
      Job& job = jobs.emplace_back(
          Job{verb + "-" + size, arcs > 1'000'000 ? "growth" : "small", {"orbits-" + size}, run});
      job.layers.insert(job.layers.end(), other.begin(), other.end());
    }
  }
  std::ranges::stable_sort(jobs, {}, &Job::group);
  jobs.push_back({.name = "billion-arcs",
                  .group = "billion",
                  .layers = {"orbits-1000000000", "coast"},
                  .run = contacts,
                  .peers = {{"GPU, pageable, held to 2 GB", contacts_in_2_gb}},
                  .only_by_name = true});
  return jobs;
}

}  // namespace geoarc::bench
