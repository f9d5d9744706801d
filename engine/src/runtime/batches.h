// The one way in which every verb keeps within memory: its first input is taken in ranges of whole features,
// each as large as fits. A batch that outgrows its limit is given up and tried again smaller. One that cannot
// be cut moves from the GPU to the CPU, and there goes past the limit, into memory that spills.
#pragma once

#include <functional>
#include <future>
#include <optional>
#include <utility>

#include "engine/src/runtime/slice.h"
#include "engine/src/runtime/state.h"
#include "geoarc/stream.h"

namespace geoarc {

struct BatchPlan {
  Workload whole;                    // Picks the device.
  std::size_t bytes_per_weight = 0;  // Working memory on the CPU, less the rows: see Features::weight.
  std::size_t shared_bytes = 0;      // What each batch needs besides, for the other input.
  std::size_t least_budget = 0;  // With less, batches would repeat too much work, so the job spills instead.
  bool streams = false;  // Rows leave batch by batch, so few need be held however much memory there is.
  bool prefers_one_batch = false;  // Several would cost more work, not just overlap uploads with it.
  std::size_t ample_row_bytes = std::size_t{1} << 30;  // What a batch that streams may take for its rows.
};

// One attempt at one batch.
class Batch {
 public:
  const EngineState& engine() const { return state_; }
  const FeatureRange& features() const { return features_; }
  bool is_whole_job() const { return is_whole_job_; }
  Device device() const { return *workload_.bound_to; }

  // The working memory that the whole job may use on this device.
  std::size_t budget() const { return budget_; }

  // The batch's features as an input, on the GPU already if they were sent ahead.
  const Slice& slice();

  // Returns pipeline(executor). May be called several times.
  template <class Pipeline>
  decltype(auto) run(const Pipeline& pipeline) {
    return state_.run(std::exchange(workload_, continued(workload_)), pipeline);
  }

  // The same for work whose memory outlasts this batch, such as an index for later ones. No limit applies.
  template <class Pipeline>
  decltype(auto) run_for_all_batches(const Pipeline& pipeline) {
    Workload workload = std::exchange(workload_, continued(workload_));
    workload.host_limit = SIZE_MAX;
    workload.peak_bytes = nullptr;
    return state_.run(workload, pipeline);
  }

  // For memory that this batch keeps between runs. Throws where the batch should be smaller.
  void hold(std::size_t bytes);

 private:
  friend class Scheduler;

  Batch(EngineState& state, const Features& whole) : state_(state), whole_(whole) {}
  static Workload continued(Workload workload) {
    workload.continues = true;
    return workload;
  }

  EngineState& state_;
  const Features& whole_;
  FeatureRange features_;
  bool is_whole_job_ = false;
  Workload workload_;
  std::size_t budget_ = 0, peak_bytes_ = 0;
  Column<LonLat> uploaded_;
  std::optional<Slice> slice_;
};

// Calls attempt(batch) and then deliver(batch) for consecutive batches that cover each share. An attempt may
// be cut short by an exception and made again, so whatever lasts belongs in deliver.
void run_batches(Engine& engine, const Features& input, const BatchPlan& plan, const Shares& shares,
                 const std::function<void(Batch&)>& attempt, const std::function<void(Batch&)>& deliver);

// For the usual verb: deliver(compute(batch), slice), with errors in the first input named by their place in
// the whole of it.
template <class Compute, class Deliver>
void in_batches(Engine& engine, const Features& input, const BatchPlan& plan, const Shares& shares,
                const Compute& compute, const Deliver& deliver) {
  std::optional<std::invoke_result_t<Compute, Batch&>> result;
  const auto attempt = [&](Batch& batch) {
    try {
      result.emplace(compute(batch));
    } catch (const CoordinateError& error) {
      if (error.input() != 0) throw;
      throw batch.slice().in_whole(error, 0);
    }
  };
  run_batches(engine, input, plan, shares, attempt,
              [&](Batch& batch) { deliver(*std::exchange(result, std::nullopt), batch.slice()); });
}

}  // namespace geoarc
