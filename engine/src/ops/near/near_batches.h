// A search for what is near, in batches of A's features.
#pragma once

#include "engine/src/index/chords.h"
#include "engine/src/index/operand.h"
#include "engine/src/ops/near/jobs.h"

namespace geoarc {

// What max_dt is, if it was not given. Throws UsageError for options or inputs that make no sense together.
NearJob checked_job(NearJob job);

// A checked job as the search takes it, which on an ellipsoid is with chords for its inputs.
class SearchedJob {
 public:
  SearchedJob(Engine& engine, const NearJob& checked);
  SearchedJob(const SearchedJob&) = delete;
  SearchedJob& operator=(const SearchedJob&) = delete;

  const NearJob& job() const { return job_; }

 private:
  SearchedOperand a_, b_;
  NearJob job_;
};

// For a checked job: the work and the memory of indexing both sides. Callers add those of the rows.
BatchPlan plan_for(const Engine& engine, const NearJob& job);

class NearBatches {
 public:
  explicit NearBatches(const NearJob& job);

  // Calls deliver(compute(batch, the batch's job), its features) for each batch.
  template <class Compute, class Deliver>
  void run(Engine& engine, const BatchPlan& plan, const Shares& shares, const Compute& compute,
           const Deliver& deliver) {
    std::optional<std::invoke_result_t<Compute, Batch&, const NearJob&>> result;
    const auto attempt = [&](Batch& batch) {
      try {
        result.emplace(compute(batch, job_of(batch)));
      } catch (const CoordinateError& error) {
        if (error.input() != 0 || !is_sliced()) throw;
        throw batch.slice().in_whole(error, 0);
      }
    };
    run_batches(engine, job_.a.lines(), plan, shares, attempt,
                [&](Batch& batch) { deliver(*std::exchange(result, std::nullopt), batch.features()); });
  }

 private:
  bool is_sliced() const;
  NearJob job_of(Batch& batch);

  const NearJob& job_;
  SharedOperand shared_a_, shared_b_;
  std::optional<Operand> b_;
};

}  // namespace geoarc
