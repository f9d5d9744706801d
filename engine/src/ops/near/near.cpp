#include "geoarc/near.h"

#include <vector>

#include "engine/src/ops/near/near_batches.h"
#include "engine/src/runtime/columns.h"

namespace geoarc {
namespace {

void find_passes(Engine& engine, const NearJob& given, const Stream<Passes>& stream, bool streams) {
  const SearchedJob searched(engine, checked_job(given));
  const NearJob& job = searched.job();
  BatchPlan plan = plan_for(engine, job);
  plan.streams = streams;
  const auto search = [](Batch& batch, const NearJob& piece) {
    return batch.run([&](auto& exec) { return run_near(exec, piece); });
  };
  NearBatches(job).run(engine, plan, stream.shares, search,
                       [&](const Passes& rows, const FeatureRange& features) {
                         stream.take(as_result(engine, rows), features);
                       });
}

Passes passes_of(Engine& engine, const NearJob& job) {
  std::vector<Passes> batches;
  find_passes(engine, job, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

// A batch's passes must be joined before they can be counted, so batches are kept small.
std::uint64_t count_of(Engine& engine, const NearJob& given, const Shares& shares) {
  const SearchedJob searched(engine, checked_job(given));
  const NearJob& job = searched.job();
  BatchPlan plan = plan_for(engine, job);
  plan.streams = true;
  plan.ample_row_bytes = std::size_t{64} << 20;
  const auto search = [](Batch& batch, const NearJob& piece) {
    return batch.run([&](auto& exec) { return run_count_passes(exec, piece); });
  };
  std::uint64_t total = 0;
  NearBatches(job).run(engine, plan, shares, search,
                       [&](std::uint64_t count, const FeatureRange&) { total += count; });
  return total;
}

}  // namespace

Passes near(Engine& engine, const Operand& a, const Operand& b, const NearOptions& options) {
  return passes_of(engine, {a, &b, options});
}

Passes near(Engine& engine, const Operand& a, const NearOptions& options) {
  return passes_of(engine, {a, nullptr, options});
}

void near(Engine& engine, const Operand& a, const Operand& b, const NearOptions& options,
          const Stream<Passes>& stream) {
  find_passes(engine, {a, &b, options}, stream, true);
}

void near(Engine& engine, const Operand& a, const NearOptions& options, const Stream<Passes>& stream) {
  find_passes(engine, {a, nullptr, options}, stream, true);
}

std::uint64_t count_passes(Engine& engine, const Operand& a, const Operand& b, const NearOptions& options,
                           const Shares& shares) {
  return count_of(engine, {a, &b, options}, shares);
}

std::uint64_t count_passes(Engine& engine, const Operand& a, const NearOptions& options,
                           const Shares& shares) {
  return count_of(engine, {a, nullptr, options}, shares);
}

}  // namespace geoarc
