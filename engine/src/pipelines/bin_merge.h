// Totals that a pipeline makes batch by batch, merged into one.
#pragma once

#include "engine/src/bin_jobs.h"
#include "geoarc/error.h"
#include "kernels/executor/by_key.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class Total>
struct TotalAt {
  const Total* totals;

  GEOARC_INLINE Total operator()(std::size_t i) const { return totals[i]; }
};

template <class Total>
class Merger {
 public:
  explicit Merger(const BinJob& job) : job_(&job) {}

  void add(Executor& exec, const KeyTotals<Total>& part) {
    if (part.size() > 0) parts_.push_back({part});
    if (worth_merging(parts_)) merged(exec);
  }

  KeyTotals<Total> merged(Executor& exec) {
    if (parts_.size() > 1) parts_ = {{run_merge(exec, *job_, parts_)}};
    return parts_.empty() ? KeyTotals<Total>() : parts_.front().by_key;
  }

 private:
  const BinJob* job_;
  Partials<Total> parts_;
};

}  // namespace GEOARC_TARGET

template <class Exec, class Total>
KeyTotals<Total> run_merge(Exec& exec, const BinJob& job, const Partials<Total>& parts) {
  std::size_t count = 0;
  for (const Partial<Total>& part : parts) count += part.by_key.size();
  if (count > kMostKeyedItems) throw InputError("the grid has too many occupied cells. Use larger ones");
  const auto keys = exec.template allocate<std::uint64_t>(count);
  const auto totals = exec.template allocate<Total>(count);
  std::size_t at = 0;
  for (const Partial<Total>& part : parts) {
    exec.copy(part.by_key.keys.data(), part.by_key.size(), keys.data() + at);
    exec.copy(part.by_key.totals.data(), part.by_key.size(), totals.data() + at);
    at += part.by_key.size();
  }
  return total_by_key<Total>(exec, keys, job.key_limit<Total>(), TotalAt<Total>{totals.data()});
}

}  // namespace geoarc
