#include "engine/src/table/mesh/weights.h"

#include <algorithm>
#include <numeric>

#include "engine/src/table/columns/whole_columns.h"
#include "kernels/math/double_double.h"

namespace geoarc::io {
namespace {

Field column_of(const Table& table, const std::string& name, int threads) {
  const auto is_it = [&](const Table::Group& group) {
    return table.headings()[group.first_column].name == name;
  };
  return std::move(to_fields(table, *std::ranges::find_if(table.groups(), is_it), threads).front());
}

}  // namespace

WeightRows::WeightRows(const Table& overlay, int threads)
    : source(column_of(overlay, "a_fid", threads).integers),
      target(column_of(overlay, "b_fid", threads).integers),
      source_share(column_of(overlay, "a_share", threads).reals),
      target_share(column_of(overlay, "b_share", threads).reals) {}

Weights::Weights(std::vector<WeightRows> batches, std::size_t source_count, std::size_t target_count,
                 Normalization normalization)
    : row_starts(target_count + 1, 0), source_covered(source_count, 0), target_covered(target_count, 0) {
  for (const WeightRows& rows : batches) {
    for (const std::int64_t target : rows.target) ++row_starts[target];
  }
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  sources.resize(row_starts.back());
  values.resize(row_starts.back());
  // Each row of the matrix fills from its end. A source's overlaps are all in one batch, and follow each
  // other.
  for (; !batches.empty(); batches.pop_back()) {
    const WeightRows& rows = batches.back();
    Dd<double> covered{0, 0};
    for (std::size_t i = rows.source.size(); i-- > 0;) {
      const std::int64_t place = --row_starts[rows.target[i]];
      sources[place] = static_cast<std::int32_t>(rows.source[i]);
      values[place] = rows.target_share[i];
      covered = covered + widen(rows.source_share[i]);
      if (i == 0 || rows.source[i - 1] != rows.source[i])
        source_covered[rows.source[i]] = std::exchange(covered, {0, 0}).hi;
    }
  }
  for (std::size_t target = 0; target < target_count; ++target) {
    const std::span row(values.begin() + row_starts[target], values.begin() + row_starts[target + 1]);
    Dd<double> covered{0, 0};
    for (const double share : row) covered = covered + widen(share);
    target_covered[target] = covered.hi;
    if (normalization != Normalization::kCoveredArea) continue;
    for (double& share : row) share /= covered.hi;
  }
}

}  // namespace geoarc::io
