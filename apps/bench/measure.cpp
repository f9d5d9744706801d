// Element-wise distances, exact totals, and the lengths and densifying of whole layers.
#include <GeographicLib/Geodesic.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "geoarc/batch.h"
#include "geoarc/densify.h"
#include "geoarc/length.h"
#include "job.h"

namespace geoarc::bench {
namespace {

// A layer of 2 n points holds n pairs: all their starts, and then all their ends.
View<const LonLat> half_of(const Trial& trial, std::size_t half) {
  const View<const LonLat> points = trial.inputs[0].vertices;
  return points.subspan(half * (points.size() / 2), points.size() / 2);
}

Outcome outcome_of(std::span<const double> distances_m) {
  Engine cpu({.device = Device::kCpu});
  return {distances_m.size(), checksum_of(distances_m), total(cpu, distances_m).value()};
}

// The output is in the same kind of memory as the input.
Outcome distances(Trial& trial, const Sphere& sphere) {
  const View<const LonLat> from = half_of(trial, 0);
  Column<double> distances_m = trial.engine->allocate<double>(from.size());
  if (trial.is_pageable || from.memory == Memory::kDevice)
    distances_m = trial.engine->copy(distances_m, from.memory);
  trial.time([&] {
    distance(*trial.engine, from, half_of(trial, 1), distances_m, sphere);
    return true;
  });
  return outcome_of(trial.engine->copy(distances_m, Memory::kHost));
}

template <class Formula>
Outcome distances_by(Trial& trial, const Formula& formula) {
  const View<const LonLat> from = half_of(trial, 0);
  const View<const LonLat> to = half_of(trial, 1);
  std::vector<double> distances_m(from.size());
  trial.time([&] {
#pragma omp parallel for num_threads(trial.threads) if (from.size() > 4096)
    for (std::size_t i = 0; i < from.size(); ++i) distances_m[i] = formula(from[i], to[i]);
    return true;
  });
  return outcome_of(distances_m);
}

Outcome with_geographiclib(Trial& trial, const Sphere& sphere) {
  const GeographicLib::Geodesic body(sphere.radius_m, sphere.flattening);
  return distances_by(trial, [&](const LonLat& from, const LonLat& to) {
    double length_m = 0;
    body.Inverse(from.lat, from.lon, to.lat, to.lon, length_m);
    return length_m;
  });
}

Outcome with_haversine(Trial& trial) {
  return distances_by(trial, [](const LonLat& from, const LonLat& to) {
    constexpr double kRadians = std::numbers::pi / 180;
    const double north = std::sin((to.lat - from.lat) * kRadians / 2);
    const double east = std::sin((to.lon - from.lon) * kRadians / 2);
    const double parallels = std::cos(from.lat * kRadians) * std::cos(to.lat * kRadians);
    return 2 * kEarthRadiusM * std::asin(std::sqrt(std::min(north * north + parallels * east * east, 1.0)));
  });
}

// Each coordinate of the layer is a value.
View<const double> values_of(const Trial& trial) {
  const View<const LonLat> points = trial.inputs[0].vertices;
  return {std::span(reinterpret_cast<const double*>(points.data()), 2 * points.size()), points.memory};
}

Outcome outcome_of(double sum) { return {1, checksum_of(std::span(&sum, 1)), sum}; }

Outcome exact_total(Trial& trial) {
  return outcome_of(trial.time([&] { return total(*trial.engine, values_of(trial)).value(); }));
}

Outcome rounded_total(Trial& trial) {
  constexpr std::size_t kSums = 16;  // Side by side, so that they are vectorised.
  const View<const double> values = values_of(trial);
  const std::size_t whole = values.size() / kSums * kSums;
  return outcome_of(trial.time([&] {
    double sums[kSums] = {};
#pragma omp parallel for num_threads(trial.threads) reduction(+ : sums) if (whole > 65536)
    for (std::size_t first = 0; first < whole; first += kSums) {
      for (std::size_t i = 0; i < kSums; ++i) sums[i] += values[first + i];
    }
    return std::reduce(values.begin() + whole, values.end(), std::reduce(sums, sums + kSums));
  }));
}

Outcome lengths(Trial& trial) {
  const Lengths rows = trial.time([&] { return length(*trial.engine, trial.inputs[0]); });
  return {rows.size(), checksum_of(rows.length_m, rows.azimuth1, rows.azimuth2)};
}

Outcome densified(Trial& trial) {
  const Densified dense =
      trial.time([&] { return densify(*trial.engine, trial.inputs[0], {.tolerance_m = 100}); });
  return {dense.vertices.size(), checksum_of(dense.vertices, dense.source_fraction, dense.part_offsets)};
}

}  // namespace

std::vector<Job> measure_jobs() {
  constexpr std::pair<const char*, int> kSizes[] = {
      {"1", 1}, {"1k", 1000}, {"1M", 1'000'000}, {"10M", 10'000'000}, {"50M", 50'000'000}};
  const auto pairs = [](int count) { return std::vector{"points-" + std::to_string(2 * count)}; };
  const auto on = [](const Sphere& sphere, Outcome (*run)(Trial&, const Sphere&)) -> Contender {
    return [=](Trial& trial) { return run(trial, sphere); };
  };
  const std::vector<Peer> peers = {{"GeographicLib", on({}, with_geographiclib)},
                                   {"libm haversine", with_haversine}};
  std::vector<Job> jobs;
  for (const auto& [size, count] : kSizes) {
    if (count == 10'000'000) continue;
    jobs.push_back(
        {std::string("distance-") + size, "distance", pairs(count), on({}, distances), peers, 1e-12});
    if (count < 1'000'000) continue;
    jobs.push_back({std::string("distance-") + size + "-wgs84",
                    "ellipsoid",
                    pairs(count),
                    on(kWgs84, distances),
                    {{"GeographicLib", on(kWgs84, with_geographiclib)}},
                    1e-12});
  }
  for (const auto& [size, count] : kSizes) {
    jobs.push_back({std::string("total-") + size,
                    "total",
                    {"points-" + std::to_string((count + 1) / 2)},
                    exact_total,
                    {{"rounding sum", rounded_total}},
                    1e-9});
  }
  jobs.push_back({"length-coast", "length", {"coast"}, lengths});
  jobs.push_back({"length-routes", "length", {"routes"}, lengths});
  jobs.push_back({"densify-routes", "densify", {"routes"}, densified});
  return jobs;
}

}  // namespace geoarc::bench
