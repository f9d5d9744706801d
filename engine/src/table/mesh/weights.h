// First-order conservative weights, from the rows of an overlay of a source with a target.
#pragma once

#include <tuple>

#include "geoarc/io/table.h"

namespace geoarc::io {

// What an overlap is divided by: the whole target cell, or the part of it that the source covers.
enum class Normalization : std::uint8_t { kDestinationArea, kCoveredArea };

inline constexpr const char* kNormalizations = "destarea|fracarea";  // In that order.

// What weights need of some of those rows.
struct WeightRows {
  WeightRows() = default;
  WeightRows(const Table& overlay, int threads);

  BigVector<std::int64_t> source, target;
  BigVector<double> source_share, target_share;

  auto members() { return std::tie(source, target, source_share, target_share); }
};

// A sparse matrix with a row for each target cell, in which the sources ascend. Cells go by their fids.
struct Weights {
  // Takes all batches of rows, in their order.
  Weights(std::vector<WeightRows> batches, std::size_t source_count, std::size_t target_count,
          Normalization normalization);

  BigVector<std::int64_t> row_starts;
  BigVector<std::int32_t> sources;
  BigVector<double> values;
  BigVector<double> source_covered, target_covered;  // The part of each cell that overlaps the other mesh.
};

}  // namespace geoarc::io
