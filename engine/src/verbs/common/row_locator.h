// Finds the feature and part of each row's vertex.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "geoarc/io/layer.h"

namespace geoarc::verbs {

// Among millions of parts, each step of a bisection waits for memory. So while rows come in order, this
// bisects for several at once, and their waits overlap. It is a cursor: see io::Table.
class RowLocator {
 public:
  // Both must outlive it. Rows that are never asked for may have negative vertices.
  RowLocator(const io::Layer& layer, std::span<const std::int64_t> vertices)
      : layer_(&layer), vertices_(vertices) {}

  Place operator()(std::size_t row) {
    if (row - first_row_ >= rows_) locate_from(row);
    const std::int64_t part = parts_[row - first_row_];
    const std::int64_t vertex = vertices_[row] - layer_->part_offsets[part];
    if (layer_->feature_offsets.empty()) return {part, 0, vertex};
    const std::int64_t feature = features_[row - first_row_];
    return {feature, part - layer_->feature_offsets[feature], vertex};
  }

 private:
  static constexpr std::size_t kMostRows = 32;

  void locate_from(std::size_t row);

  const io::Layer* layer_;
  std::span<const std::int64_t> vertices_;
  std::size_t first_row_ = 0, rows_ = 0;
  std::array<std::int64_t, kMostRows> parts_{}, features_{};
};

}  // namespace geoarc::verbs
