#include "engine/src/ops/near/near_batches.h"

#include <algorithm>
#include <string>

#include "engine/src/runtime/arguments.h"

namespace geoarc {
namespace {

constexpr double kSearchSecondsPerVertex = 150e-9;

void require_times(const NearJob& job, const Operand& layer, std::span<const double> times,
                   const char* name) {
  if (!job.is_timed() && times.empty()) return;
  if (times.size() != layer.lines().vertices.size())
    throw UsageError(std::string(job.is_timed() ? "max_dt needs " : "") + name +
                     (job.is_timed() ? ", with" : " must have") + " a time for each vertex");
  if (!job.is_timed()) return;
  if (!std::ranges::all_of(times, [](double time) { return std::abs(time) < 1e300; }))
    throw UsageError(std::string("max_dt needs ") + name + ", with a finite time for each vertex");
  if (job.counts_insides && has_rings(layer))
    throw UsageError(
        "the inside of a polygon has no time: let max_dt be infinite, or give its rings as lines");
}

// A's features are cut out of it, unless the search needs all of it in each batch.
bool needs_whole_a(const NearJob& job) {
  return job.b == nullptr || job.a.index() != nullptr || job.has_zones(job.a);
}

SearchedOperand searched(Engine& engine, const NearJob& job, const Operand& given, int input,
                         std::span<const double> times) {
  return {engine, given, input, {job.options.sphere.flattening, ChordUse::kMotions}, job.counts_insides,
          times};
}

}  // namespace

SearchedJob::SearchedJob(Engine& engine, const NearJob& checked)
    : a_(searched(engine, checked, checked.a, 0, checked.options.a_times)),
      b_(checked.b == nullptr
             ? a_
             : searched(engine, checked, *checked.b, 1,
                        checked.is_timed() ? checked.options.b_times : std::span<const double>())),
      job_(checked) {
  job_.a = a_.operand();
  if (checked.b != nullptr) job_.b = &b_.operand();
  job_.options.a_times = a_.times();
  job_.options.b_times = b_.times();
  job_.a_chords = a_.chords();
  job_.b_chords = b_.chords();
}

NearJob checked_job(NearJob job) {
  NearOptions& options = job.options;
  require_valid(options.sphere);
  if (!(options.within_m >= 0)) throw UsageError("the greatest distance must be 0 or more metres");
  if (job.b == nullptr) options.b_times = options.a_times;
  if (!options.max_dt) {
    const bool has_times = !options.a_times.empty() && !options.b_times.empty();
    if (has_times && has_only_points(job.a) && has_only_points(job.searched()))
      throw UsageError(
          "points are seldom at the very same moment: give max_dt, as infinity to ignore their times");
    options.max_dt = has_times ? 0 : HUGE_VAL;
  }
  if (!(*options.max_dt >= 0)) throw UsageError("the greatest time difference must not be negative");
  if (job.is_timed())
    options.max_dt = std::min(*options.max_dt, 4e300);  // More than any two times differ by.
  require_times(job, job.a, options.a_times, "a_times");
  if (job.b != nullptr) require_times(job, *job.b, options.b_times, "b_times");
  return job;
}

BatchPlan plan_for(const Engine& engine, const NearJob& job) {
  const std::size_t vertices = job.a.lines().vertices.size();
  BatchPlan plan{
      .whole = {.thread_seconds = kSearchSecondsPerVertex * static_cast<double>(vertices), .round_trips = 30},
      .bytes_per_weight = 2 * kIndexBytesPerWeight + (job.is_timed() ? kTimeBytesPerWeight : 0),
      .prefers_one_batch = needs_whole_a(job)};
  if (job.a.is_points()) plan.bytes_per_weight *= kWeightOfPoint;
  for (const Operand* side : {&job.a, job.b}) {
    if (side == nullptr) continue;
    add_operand(plan.whole, engine, *side);
    if (side == &job.a && !needs_whole_a(job)) continue;
    if (side->is_points()) {
      require_valid(Points{side->lines().vertices});
    } else if (side->index() == nullptr) {
      require_valid(side->lines());
    }
    std::size_t bytes = job.has_zones(*side) ? zone_index_bytes(*side) : index_bytes(side->lines());
    if (job.is_timed()) bytes += bytes * kTimeBytesPerWeight / kIndexBytesPerWeight;
    if (job.has_zones(*side)) plan.whole.thread_seconds += zone_index_seconds(*side);
    plan.shared_bytes += bytes;
    if (side->index() == nullptr || job.is_timed()) plan.least_budget += 2 * bytes;
  }
  return plan;
}

NearBatches::NearBatches(const NearJob& job)
    : job_(job),
      shared_a_(job.a, 0),
      shared_b_(job.searched(), job.b != nullptr ? 1 : 0,
                job.is_timed() ? IndexTimes{job.options.b_times, *job.options.max_dt, true} : IndexTimes()) {}

bool NearBatches::is_sliced() const { return !needs_whole_a(job_); }

NearJob NearBatches::job_of(Batch& batch) {
  NearJob piece = job_;
  if (job_.b != nullptr) piece.b = &b_.emplace(shared_b_.for_batch(batch));
  if (is_sliced()) {
    const Slice& slice = batch.slice();
    piece.a = job_.a.is_points() ? Operand(slice.points()) : Operand(slice.lines());
    piece.a_base = slice.first_vertex();
    piece.a_first_feature = slice.features().first;
    piece.options.a_times = slice.part_of<const double>(job_.options.a_times);
  } else if (!batch.is_whole_job()) {
    if (job_.b == nullptr || !job_.is_timed())
      piece.a = (job_.b == nullptr ? shared_b_ : shared_a_).for_batch(batch);
    piece.only = batch.features();
  }
  return piece;
}

}  // namespace geoarc
