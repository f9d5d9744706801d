// A cell's statistics, from the totals in its buckets.
#include <algorithm>
#include <limits>
#include <vector>

#include "engine/src/ops/bin/jobs.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

constexpr std::size_t kCellsPerJob = 1024;

void write_cell(const KeyTotals<ValueTotal>& buckets, std::size_t begin, std::size_t end, const Cells& cells,
                std::size_t row) {
  const auto bucket_at = [&](std::size_t i) {
    return static_cast<int>(buckets.keys[i] % (1U << kBucketBits));
  };
  const std::uint64_t empty = bucket_at(end - 1) >= kNanBucket ? buckets.totals[--end].count : 0;
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  ValueTotal all = begin < end ? buckets.totals[begin] : ValueTotal{0, 0, kNan, kNan, 0};
  for (std::size_t i = begin + 1; i < end; ++i) all = all + buckets.totals[i];
  cells.id[row] = buckets.keys[begin] >> kBucketBits;
  cells.count[row] = all.count + empty;
  cells.sum[row] = cells.mean[row] = cells.min[row] = all.least;
  cells.max[row] = all.greatest;
  if (all.count <= 1) return;
  ExactSum sum{};
  for (std::size_t i = begin; i < end; ++i) add_bucket(sum, bucket_at(i), buckets.totals[i]);
  cells.sum[row] = sum.total();
  cells.mean[row] = sum.divided_by(all.count);
}

std::vector<std::size_t> cell_starts(const KeyTotals<ValueTotal>& buckets) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < buckets.size(); ++i) {
    if (i == 0 || (buckets.keys[i] ^ buckets.keys[i - 1]) >> kBucketBits != 0) starts.push_back(i);
  }
  starts.push_back(buckets.size());
  return starts;
}

}  // namespace

Cells value_cells(Engine& allocator, const KeyTotals<ValueTotal>& buckets) {
  const std::vector<std::size_t> starts = cell_starts(buckets);
  const std::size_t count = starts.size() - 1;
  Cells cells;
  cells.id = allocator.allocate<CellId>(count);
  cells.count = allocator.allocate<std::uint64_t>(count);
  for (Column<double>* column : {&cells.sum, &cells.mean, &cells.min, &cells.max})
    *column = allocator.allocate<double>(count);
  run_jobs(allocator.threads(), ceil_div(count, kCellsPerJob), [&](std::size_t job, int) {
    for (std::size_t row = job * kCellsPerJob; row < std::min(count, (job + 1) * kCellsPerJob); ++row)
      write_cell(buckets, starts[row], starts[row + 1], cells, row);
  });
  return cells;
}

}  // namespace geoarc
