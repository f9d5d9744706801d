// The pipelines that the calls of bin.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <tuple>
#include <vector>

#include "engine/src/ops/intersect/jobs.h"
#include "geoarc/bin.h"
#include "kernels/executor/key_totals.h"
#include "kernels/grid/value_total.h"
#include "kernels/math/fixed_time.h"

namespace geoarc {

struct LengthAndDuration {
  FixedAngle length;
  FixedTime duration;

  GEOARC_INLINE LengthAndDuration operator+(const LengthAndDuration& other) const {
    return {length + other.length, duration + other.duration};
  }
};

// Whether to merge the last two parts. Each part stays under half the size of the one before it, so they
// are few, and a total is not moved again for every batch that follows it.
template <class Part>
bool worth_merging(const std::vector<Part>& parts) {
  return parts.size() > 1 && 2 * parts.back().size() >= parts[parts.size() - 2].size();
}

struct BinJob {
  Grid grid;
  std::size_t batch_size;  // The engine's option.
  double flattening;

  // How many items to take at a time.
  std::size_t step(std::size_t usual) const {
    return batch_size == 0 ? usual : std::min(usual / 16, batch_size) * 16;
  }
  template <class Total>
  std::uint64_t key_limit() const {
    return grid.size() << (std::is_same_v<Total, ValueTotal> ? kBucketBits : 0);
  }
};

// Totals are unrounded, by cell or, for values, by cell and bucket. They are left in the executor's memory.
template <class Exec>
KeyTotals<std::uint64_t> run_bin_points(Exec& exec, const BinJob& job, const Points& points);

template <class Exec>
KeyTotals<std::uint64_t> run_bin_contacts(Exec& exec, const BinJob& job, const IntersectJob& contacts);

template <class Exec>
KeyTotals<ValueTotal> run_bin_values(Exec& exec, const BinJob& job, const Points& points,
                                     View<const double> values);

// Total is FixedAngle, which needs no times, or LengthAndDuration.
template <class Total, class Exec>
KeyTotals<Total> run_bin_lines(Exec& exec, const BinJob& job, const Lines& lines,
                               std::span<const double> times_s);

// The parts may be on the host or in the executor's memory.
template <class Exec, class Total>
KeyTotals<Total> run_merge(Exec& exec, const KeyTotals<Total>& a, const KeyTotals<Total>& b);

template <class Exec, class Total>
Cells run_length_cells(Exec& exec, const KeyTotals<Total>& lengths, double radius_m);

// On the host, with `allocator`'s memory and threads.
Cells value_cells(Engine& allocator, const KeyTotals<ValueTotal>& buckets);

inline auto columns_of(Cells& rows) {
  return std::tie(rows.id, rows.count, rows.sum, rows.mean, rows.min, rows.max, rows.length_m,
                  rows.duration_s);
}

}  // namespace geoarc
