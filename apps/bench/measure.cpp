// Element-wise distances, exact totals, and the lengths and densifying of whole layers.
#include <GeographicLib/Geodesic.hpp>
#include <cmath>
#include <memory>
#include <numbers>
#include <stdexcept>

#include "geoarc/batch.h"
#include "geoarc/densify.h"
#include "geoarc/length.h"
#include "job.h"

#ifdef GEOARC_BENCH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace geoarc::bench {
namespace {

// A layer of 2 n points holds n pairs: all their starts, and then all their ends.
View<const LonLat> half_of(const Trial& trial, std::size_t half) {
  const View<const LonLat> points = trial.inputs[0].vertices;
  return {points.subspan(half * (points.size() / 2), points.size() / 2), points.memory};
}

Outcome outcome_of(std::span<const double> distances_m) {
  Engine cpu({.device = Device::kCpu});
  return {distances_m.size(), checksum_of(distances_m), total(cpu, distances_m).value()};
}

#ifdef GEOARC_BENCH_CUDA
void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
Column<T> allocate_on_device(std::size_t count) {
  void* block = nullptr;
  check(cudaMalloc(&block, count * sizeof(T)));
  return {{block, cudaFree}, count};
}

template <class From, class To>
void copy(const From& from, const To& to) {
  check(cudaMemcpy(to.data(), from.data(), from.size() * sizeof *from.data(), cudaMemcpyDefault));
}

// The floor for page-locked arrays. What it downloads was computed beforehand.
Outcome transfers_alone(Trial& trial) {
  Engine gpu({.device = Device::kGpu});
  const View<const LonLat> points = trial.inputs[0].vertices;
  const Column<LonLat> staged = gpu.allocate<LonLat>(points.size());
  const Column<double> distances_m = gpu.allocate<double>(points.size() / 2);
  const auto device_points = allocate_on_device<LonLat>(points.size());
  const auto device_distances = allocate_on_device<double>(distances_m.size());
  copy(points, staged);
  distance(gpu, half_of(trial, 0), half_of(trial, 1), on_device(device_distances.data(), distances_m.size()));
  trial.engine = &gpu;  // So that it is repeated as often as geoarc.
  trial.time([&] {
    copy(staged, device_points);
    copy(device_distances, distances_m);
    return true;
  });
  trial.engine = nullptr;
  return outcome_of(distances_m);
}
#endif

// The output is in device memory if the input is.
Outcome distances(Trial& trial) {
  const View<const LonLat> from = half_of(trial, 0);
  const Column<double> distances_m = trial.engine->allocate<double>(from.size());
  const auto time_into = [&](View<double> out) {
    trial.time([&] {
      distance(*trial.engine, from, half_of(trial, 1), out);
      return true;
    });
  };
  if (from.memory == Memory::kHost) time_into(std::span(distances_m.data(), from.size()));
#ifdef GEOARC_BENCH_CUDA
  if (from.memory == Memory::kDevice) {
    const auto on_gpu = allocate_on_device<double>(from.size());
    time_into(on_device(on_gpu.data(), from.size()));
    copy(on_gpu, distances_m);
  }
#endif
  return outcome_of(distances_m);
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

Outcome with_geographiclib(Trial& trial) {
  const GeographicLib::Geodesic sphere(kEarthRadiusM, 0);
  return distances_by(trial, [&](const LonLat& from, const LonLat& to) {
    double length_m = 0;
    sphere.Inverse(from.lat, from.lon, to.lat, to.lon, length_m);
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

// The first coordinates of the layer, as many as it has pairs.
View<const double> values_of(const Trial& trial) {
  const View<const LonLat> points = trial.inputs[0].vertices;
  return {std::span(reinterpret_cast<const double*>(points.data()), points.size() / 2), points.memory};
}

Outcome outcome_of(double sum) { return {1, checksum_of(std::span(&sum, 1)), sum}; }

Outcome exact_total(Trial& trial) {
  return outcome_of(trial.time([&] { return total(*trial.engine, values_of(trial)).value(); }));
}

Outcome rounded_total(Trial& trial) {
  const View<const double> values = values_of(trial);
  return outcome_of(trial.time([&] {
    double sum = 0;
#pragma omp parallel for simd num_threads(trial.threads) reduction(+ : sum) if (parallel : values.size() > 65536)
    for (std::size_t i = 0; i < values.size(); ++i) sum += values[i];
    return sum;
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
  std::vector<Peer> peers = {{"GeographicLib", with_geographiclib}, {"libm haversine", with_haversine}};
#ifdef GEOARC_BENCH_CUDA
  if (find_gpu()) peers.push_back({"page-locked transfers alone", transfers_alone});
#endif
  std::vector<Job> jobs;
  for (const auto& [size, count] : kSizes) {
    if (count == 10'000'000) continue;
    jobs.push_back({std::string("distance-") + size, "distance", pairs(count), distances, peers, 1e-12});
  }
  for (const auto& [size, count] : kSizes) {
    jobs.push_back({std::string("total-") + size,
                    "total",
                    pairs(count),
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
