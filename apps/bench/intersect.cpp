#include "intersect.h"

#include <array>
#include <cmath>
#include <numbers>

#include "geoarc/intersect.h"

namespace geoarc::bench {
namespace {

struct Vector {
  double x, y, z;

  Vector operator-(const Vector& other) const { return {x - other.x, y - other.y, z - other.z}; }
  double size() const { return std::abs(x) + std::abs(y) + std::abs(z); }
};

Vector unit_vector(LonLat position) {
  const double lon = position.lon * std::numbers::pi / 180;
  const double lat = position.lat * std::numbers::pi / 180;
  return {std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat)};
}

// Whether p is off the great circle through `from` and `to` by far more than rounding could move it.
bool is_clear(const Vector& p, const Vector& from, const Vector& to) {
  const Vector u = to - from;
  const Vector v = p - from;
  const double volume =
      from.x * (u.y * v.z - u.z * v.y) + from.y * (u.z * v.x - u.x * v.z) + from.z * (u.x * v.y - u.y * v.x);
  return std::abs(volume) > 1e-14 * (u.size() + v.size());
}

Outcome outcome_of(const Trial& trial, const Contacts& rows) {
  const Overlaps& overlaps = rows.overlaps;
  Outcome outcome{rows.size(),
                  checksum_of(rows.kind, rows.a_vertex, rows.b_vertex, rows.lon, rows.lat, overlaps.row,
                              overlaps.end_lon, overlaps.end_lat, overlaps.length_m)};
  if (!trial.wants_comparable) return outcome;
  std::vector<std::int64_t> a;
  std::vector<std::int64_t> b;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows.kind[row] != ContactKind::kCross) continue;
    a.push_back(rows.a_vertex[row]);
    b.push_back(rows.b_vertex[row]);
  }
  outcome.comparable = count_clear_crossings(trial, a, b);
  return outcome;
}

Outcome from_scratch(Trial& trial) {
  const std::vector<Lines>& in = trial.inputs;
  return outcome_of(trial, trial.time([&] {
    return in.size() == 1 ? intersect(*trial.engine, in[0]) : intersect(*trial.engine, in[0], in[1]);
  }));
}

Outcome against_kept_index(Trial& trial) {
  const Index index(*trial.engine, trial.inputs[1]);
  return outcome_of(trial, trial.time([&] { return intersect(*trial.engine, trial.inputs[0], index); }));
}

template <Pairs kPairs, int kMaxDt = -1>
Outcome counted(Trial& trial) {
  IntersectOptions options{.pairs = kPairs, .a_times = trial.times[0]};
  if (kMaxDt >= 0) options.max_dt = kMaxDt;
  const ContactCounts counts =
      trial.time([&] { return count_contacts(*trial.engine, trial.inputs[0], options); });
  return {counts.cross + counts.touch + counts.overlap,
          checksum_of(std::array{counts.cross, counts.touch, counts.overlap})};
}

void add_s2([[maybe_unused]] Job& job, [[maybe_unused]] const char* name,
            [[maybe_unused]] std::size_t indexed, [[maybe_unused]] S2Index kind) {
#ifdef GEOARC_BENCH_S2
  job.peers.push_back({name, [=](Trial& trial) { return intersect_with_s2(trial, indexed, kind); }});
#endif
}

// `s2_indexed` is the input whose index makes S2 faster.
Job fresh(const char* name, const char* group, std::vector<std::string> layers, std::size_t s2_indexed = 0) {
  Job job{name, group, std::move(layers), from_scratch};
  add_s2(job, "S2", s2_indexed, S2Index::kWhole);
  add_s2(job, "S2, index split over threads", s2_indexed, S2Index::kSplit);
  return job;
}

Job kept(const char* name, std::vector<std::string> layers) {
  Job job{name, "intersect-kept", std::move(layers), against_kept_index};
  job.kept_layers = 1;
  add_s2(job, "S2, index built", 1, S2Index::kPrebuilt);
  return job;
}

// Each at two sizes, to show how time grows.
void add_skewed(std::vector<Job>& jobs) {
  const struct {
    std::string shape;
    int sizes[2];
    std::size_t inputs = 1;
    Contender run = from_scratch;
  } families[] = {{"copies", {100, 1000}},
                  {"two-way-copies", {100, 1000}},
                  {"two-way-copies", {100, 1000}, 2},
                  {"shared-lane", {10, 100}},
                  {"airport", {1000, 10'000}, 1, counted<Pairs::kAll>},
                  {"coil", {5'000'000, 50'000'000}},
                  {"coil", {5'000'000, 50'000'000}, 2},
                  {"berths", {100'000, 1'000'000}},
                  {"moorings", {100'000, 1'000'000}, 1, counted<Pairs::kBetween>},
                  {"neighbours", {50'000, 500'000}, 1, counted<Pairs::kBetween>},
                  {"trips", {30'000, 300'000}, 1, counted<Pairs::kWithin>},
                  {"reception-gaps", {10'000, 100'000}, 1, counted<Pairs::kBetween, 600>}};
  for (const auto& [shape, sizes, inputs, run] : families) {
    for (const int size : sizes) {
      const std::string layer = shape + "-" + std::to_string(size);
      jobs.push_back(
          {layer + (inputs == 2 ? "-x-itself" : ""), "intersect-skew", std::vector(inputs, layer), run});
    }
  }
}

}  // namespace

double count_clear_crossings(const Trial& trial, std::span<const std::int64_t> a,
                             std::span<const std::int64_t> b) {
  const std::span<const LonLat> a_vertices = trial.inputs.front().vertices;
  const std::span<const LonLat> b_vertices = trial.inputs.back().vertices;
  std::size_t count = 0;
#pragma omp parallel for reduction(+ : count) num_threads(trial.threads)
  for (std::size_t row = 0; row < a.size(); ++row) {
    const Vector a0 = unit_vector(a_vertices[a[row]]);
    const Vector a1 = unit_vector(a_vertices[a[row] + 1]);
    const Vector b0 = unit_vector(b_vertices[b[row]]);
    const Vector b1 = unit_vector(b_vertices[b[row] + 1]);
    if (is_clear(a0, b0, b1) && is_clear(a1, b0, b1) && is_clear(b0, a0, a1) && is_clear(b1, a0, a1)) ++count;
  }
  return static_cast<double>(count);
}

std::vector<Job> intersect_jobs() {
  std::vector<Job> jobs{
      fresh("rivers-x-coast", "intersect", {"rivers", "coast"}),
      fresh("routes-x-coast", "intersect", {"routes", "coast"}, 1),
      fresh("routes", "intersect", {"routes"}),
      fresh("coast", "intersect", {"coast"}),
      fresh("tracks", "intersect", {"tracks"}),
      fresh("harbour", "intersect-shapes", {"harbour"}),
      fresh("parallel-arcs", "intersect-shapes", {"parallel"}),
      fresh("borders-x-rivers", "intersect-shapes", {"borders", "rivers"}),
      fresh("million-features", "intersect-shapes", {"scattered"}),
      fresh("one-feature", "intersect-shapes", {"spiral"}),
      fresh("shared-borders", "intersect-shapes", {"mosaic"}),
      fresh("long-x-long", "intersect-shapes", {"weft", "warp"}),
      fresh("polar", "intersect-shapes", {"polar"}),
      fresh("ten-arcs", "intersect-shapes", {"ten-arcs"}),
      {"fleet-in-10-minutes", "intersect-shapes", {"fleet-days-1"}, counted<Pairs::kBetween, 600>},
      kept("ten-arcs-x-kept-coast", {"ten-arcs", "coast"}),
      kept("routes-x-kept-coast", {"routes", "coast"}),
      kept("rivers-x-kept-coast", {"rivers", "coast"}),
  };
  add_skewed(jobs);
  return jobs;
}

}  // namespace geoarc::bench
