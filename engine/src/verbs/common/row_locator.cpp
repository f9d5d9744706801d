#include "engine/src/verbs/common/row_locator.h"

#include <algorithm>

#include "kernels/simd/scalar.h"

namespace geoarc::verbs {
namespace {

// For each item, the last range that starts at or before it. All are often in the range that `found` starts
// with.
void find_ranges(std::span<const std::int64_t> offsets, std::span<const std::int64_t> items,
                 std::int64_t* found) {
  const std::int64_t likely = found[0];
  const bool are_in_likely = std::ranges::all_of(
      items, [&](std::int64_t item) { return item >= offsets[likely] && item < offsets[likely + 1]; });
  std::fill_n(found, items.size(), are_in_likely ? likely : 0);
  if (are_in_likely) return;
  for (std::int64_t count = std::ssize(offsets) - 1; count > 1; count -= count / 2) {
    // A product, since GCC would make a choice into a branch, and that is mispredicted half the time.
    for (std::size_t i = 0; i < items.size(); ++i)
      found[i] += count / 2 * std::int64_t{offsets[found[i] + count / 2] <= items[i]};
  }
}

}  // namespace

void RowLocator::locate_from(std::size_t row) {
  const bool is_in_order = row - first_row_ < 2 * rows_;
  rows_ = std::min({is_in_order ? 2 * rows_ : 1, kMostRows, vertices_.size() - row});
  first_row_ = row;
  find_ranges(layer_->part_offsets, vertices_.subspan(row, rows_), parts_.data());
  if (!layer_->feature_offsets.empty())
    find_ranges(layer_->feature_offsets, std::span(parts_).first(rows_), features_.data());
  // A rank's halo has both of these, and the row's columns need them next.
  for (std::size_t i = 0; i < rows_ && !layer_->stored_part.empty(); ++i) {
    prefetch(&layer_->stored_part[parts_[i]]);
    prefetch(layer_->stored_vertex.data() + std::max<std::int64_t>(vertices_[row + i], 0));
  }
}

}  // namespace geoarc::verbs
