#include "engine/src/ops/intersect/workloads.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/src/runtime/arguments.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

constexpr double kSelfSearchSecondsPerVertex = 15e-9;
constexpr double kSecondsPerContact = 120e-9;
constexpr std::size_t kBytesPerContact = 33;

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

Workload checked_workload(const Engine& engine, const IntersectJob& job) {
  if (job.a.is_points() || (job.b != nullptr && job.b->is_points()))
    throw UsageError("contacts are between lines: give each point as a line of one vertex");
  Workload workload{.round_trips = 25};
  add_operand(workload, engine, job.a);
  if (job.b != nullptr) add_operand(workload, engine, *job.b);
  require_valid(job);
  if (engine.options().device != Device::kAuto || workload.bound_to) return workload;
  // Lines of lengths a and b, strewn at random over the globe, cross a b / (2 pi^2) times. Real ones cluster.
  constexpr double kClustering = 3;
  const bool b_is_small = job.b != nullptr && job.b->lines().vertices.size() < kFewToSample;
  const double a = b_is_small ? 0 : rough_length(job.a.lines());
  const double b = job.b != nullptr && a != 0 ? rough_length(job.b->lines()) : a / 2;
  const double rows = kClustering * a * b / (2 * std::numbers::pi * std::numbers::pi);
  const std::size_t searched_twice = job.b == nullptr ? job.a.lines().vertices.size() : 0;
  workload.thread_seconds +=
      kSecondsPerContact * rows + kSelfSearchSecondsPerVertex * static_cast<double>(searched_twice);
  workload.transfer_bytes += kBytesPerContact * static_cast<std::size_t>(std::min(rows, 1e15));
  return workload;
}

}  // namespace geoarc
