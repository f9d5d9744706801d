#include "engine/src/workloads.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/src/arguments.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

constexpr double kSelfSearchSecondsPerVertex = 15e-9;
constexpr double kSecondsPerRow = 120e-9;
constexpr std::size_t kBytesPerRow = 33;
constexpr std::size_t kFewVertices = 512;

void require_times(std::span<const double> times, const Lines& lines, const char* name) {
  if (times.size() != lines.vertices.size() ||
      !std::ranges::all_of(times, [](double t) { return std::isfinite(t); })) {
    throw UsageError(std::string("max_dt needs ") + name + ", with a finite time for each vertex");
  }
}

void require_valid(const IntersectJob& job) {
  const IntersectOptions& options = job.options;
  require_valid(options.sphere);
  if (job.b != nullptr && options.pairs != Pairs::kAll) {
    throw UsageError("pairs between or within features need a single input");
  }
  const double right_angle = options.sphere.unit == AngleUnit::kDegrees ? 90 : std::numbers::pi / 2;
  if (!(options.min_angle >= 0 && options.min_angle <= right_angle)) {
    throw UsageError("the least angle must be from 0 to a right angle");
  }
  if (!(options.max_dt >= 0)) throw UsageError("the greatest time difference must not be negative");
  if (std::isinf(options.max_dt)) return;
  require_times(options.a_times, job.a.lines(), "a_times");
  if (job.b != nullptr) require_times(options.b_times, job.b->lines(), "b_times");
}

}  // namespace

double rough_length(const Lines& lines) {
  constexpr std::size_t kSamples = 64;
  const std::size_t count = lines.vertices.size();
  if (count < kFewVertices || lines.vertices.memory == Memory::kDevice) return 0;
  const double radians = lines.unit == AngleUnit::kDegrees ? std::numbers::pi / 180 : 1;
  double sum = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const std::size_t at = sample * (count - 2) / kSamples + sample % 2;
    if (std::ranges::binary_search(lines.part_offsets, static_cast<std::int64_t>(at + 1))) continue;
    const LonLat from = lines.vertices[at];
    const LonLat to = lines.vertices[at + 1];
    const double east = std::remainder((to.lon - from.lon) * radians, 2 * std::numbers::pi);
    sum += std::hypot(east * std::cos(from.lat * radians), (to.lat - from.lat) * radians);
  }
  return sum < 4.0 * kSamples ? sum * static_cast<double>(count) / kSamples
                              : 0;  // Bad coordinates come later.
}

void add_operand(Workload& workload, const Engine& engine, const Operand& operand) {
  if (const Index* index = operand.index()) {
    if (index->state().engine_id != engine.state().id())
      throw UsageError("an index serves only the engine that built it");
    const Device lacking = index->state().on_gpu.is_made ? Device::kCpu : Device::kGpu;
    if (index->state().on(lacking).is_made) return;
    if (engine.options().device != Device::kAuto || operand.lines().vertices.memory == Memory::kDevice ||
        index->state().on(lacking).did_not_fit)
      return workload.bind(lacking == Device::kCpu ? Device::kGpu : Device::kCpu);
    workload.indexes_to_bring.push_back(*index);
    (lacking == Device::kCpu ? workload.to_index_on_cpu : workload.to_index_on_gpu) +=
        operand.lines().vertices.size();
    return;
  }
  require_offsets(operand.lines());
  workload.add_input(operand.lines().vertices);
  workload.thread_seconds += kIndexSecondsPerVertex * static_cast<double>(operand.lines().vertices.size());
  workload.round_trips += 4;
}

Workload checked_workload(const Engine& engine, const IntersectJob& job) {
  Workload workload{.round_trips = 25};
  add_operand(workload, engine, job.a);
  if (job.b != nullptr) add_operand(workload, engine, *job.b);
  require_valid(job);
  if (engine.options().device != Device::kAuto || workload.bound_to) return workload;
  // Lines of lengths a and b, strewn at random over the globe, cross a b / (2 pi^2) times. Real ones cluster.
  constexpr double kClustering = 3;
  const bool b_is_small = job.b != nullptr && job.b->lines().vertices.size() < kFewVertices;
  const double a = b_is_small ? 0 : rough_length(job.a.lines());
  const double b = job.b != nullptr && a != 0 ? rough_length(job.b->lines()) : a / 2;
  const double rows = kClustering * a * b / (2 * std::numbers::pi * std::numbers::pi);
  const std::size_t searched_twice = job.b == nullptr ? job.a.lines().vertices.size() : 0;
  workload.thread_seconds +=
      kSecondsPerRow * rows + kSelfSearchSecondsPerVertex * static_cast<double>(searched_twice);
  workload.transfer_bytes += kBytesPerRow * static_cast<std::size_t>(std::min(rows, 1e15));
  return workload;
}

}  // namespace geoarc
