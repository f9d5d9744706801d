// Reading all inputs but the features of the first.
#pragma once

#include <span>
#include <vector>

#include "read/piece.h"

namespace geoarc::io {

// The first input's files, each with its piece without features, and what they share with the other inputs.
struct Outline {
  std::vector<FileJob> jobs;
  std::vector<Piece> pieces;
  Crs datum;
};

// One for each file of an input. Throws UsageError for senseless options.
std::vector<FileJob> jobs_for(std::span<const std::string> paths, const ReadOptions& options, int threads);

// As read_layers(). An outline stands in for the first input, and has its CRSs and datum settled.
std::vector<Layer> read_inputs(std::span<const Input> inputs, const ReadContext& context, Outline* outline);

}  // namespace geoarc::io
