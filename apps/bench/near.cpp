#include "near.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "geoarc/near.h"

namespace geoarc::bench {
namespace {

// Its comparable figure is the number of pairs of features.
Outcome outcome_of(const Trial& trial, const Passes& rows) {
  Outcome outcome{
      rows.size(),
      checksum_of(rows.distance_m, rows.a.vertex, rows.a.fraction, rows.a.lon, rows.a.lat, rows.b.vertex,
                  rows.b.fraction, rows.b.lon, rows.b.lat, rows.inside, rows.entry.vertex,
                  rows.entry.fraction, rows.entry.lon, rows.entry.lat, rows.exit.vertex, rows.exit.fraction,
                  rows.exit.lon, rows.exit.lat, rows.length_m, rows.number)};
  if (trial.wants_comparable)
    outcome.comparable =
        static_cast<double>(rows.size() - std::ranges::count_if(rows.number, [](auto n) { return n > 0; }));
  return outcome;
}

Contender passes(double within_m, std::optional<double> max_dt = {}) {
  return [=](Trial& trial) {
    const std::vector<Lines>& in = trial.inputs;
    const NearOptions options{
        .within_m = within_m, .measures = true, .max_dt = max_dt, .a_times = trial.times[0]};
    return outcome_of(trial, trial.time([&] {
      return in.size() == 1 ? near(*trial.engine, in[0], options)
                            : near(*trial.engine, in[0], in[1], options);
    }));
  };
}

constexpr double kPointRangeM = 40e3;

Outcome points_within(Trial& trial) {
  const Points a{trial.inputs[0].vertices};
  const Points b{trial.inputs[1].vertices};
  return outcome_of(trial, trial.time([&] { return near(*trial.engine, a, b, {.within_m = kPointRangeM}); }));
}

Outcome points_counted(Trial& trial) {
  const Points a{trial.inputs[0].vertices};
  const Points b{trial.inputs[1].vertices};
  const std::uint64_t count =
      trial.time([&] { return count_passes(*trial.engine, a, b, {.within_m = kPointRangeM}); });
  return {count, checksum_of(std::array{count})};
}

Peer peer(const char* name, Outcome (*run)(Trial&, double), double within_m) {
  return {name, [=](Trial& trial) { return run(trial, within_m); }};
}

}  // namespace

std::vector<Job> near_jobs() {
  const std::vector<std::string> points{"globe-points", "other-globe-points"};
  Job rivers{"near-rivers-borders", "near", {"rivers", "borders"}, passes(1000)};
#ifdef GEOARC_BENCH_S2
  rivers.peers.push_back(peer("S2", lines_within_with_s2, 1000));
#endif
  std::vector<Job> jobs{// A search at whole seconds misses the pairs that are in range only between two.
                        {"near-fleet-day",
                         "near",
                         {"fleet-days-1"},
                         passes(50),
                         {peer("SciPy, at every second, one thread", encounters_with_scipy, 50)},
                         0.005},
                        {"near-fleet-month", "near", {"fleet-days-30"}, passes(50)},
                        {"near-points",
                         "near",
                         points,
                         points_within,
                         {peer("SciPy's cKDTree, one thread", points_within_with_scipy, kPointRangeM)}},
                        rivers,
                        {"near-points-counted", "near-more", points, points_counted},
                        {"near-fleet-in-10-minutes", "near-more", {"fleet-days-1"}, passes(50, 600)},
                        {"near-rivers-borders-100km", "near-more", {"rivers", "borders"}, passes(100e3)},
                        {"near-routes-borders-100km", "near-more", {"routes", "borders"}, passes(100e3)}};
  const struct {
    std::string name;
    Contender run;
    int fixes = 50'000;
  } moored[] = {{"", passes(50)},
                {"-in-an-hour", passes(50, 3600)},
                {"-any-time", passes(50, HUGE_VAL)},
                {"-in-and-out", passes(10)},
                {"-in-and-out-any-time", passes(10, HUGE_VAL), 5000}};
  for (const auto& [name, run, fixes] : moored) {
    for (const std::string& size : {std::to_string(fixes), std::to_string(10 * fixes)})
      jobs.push_back({"near-neighbours" + name + "-" + size, "near-skew", {"neighbours-" + size}, run});
  }
  return jobs;
}

}  // namespace geoarc::bench
