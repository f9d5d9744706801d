// Reading all inputs but the features of the first.
#pragma once

#include <span>
#include <vector>

#include "engine/src/table/source/raw_layer.h"
#include "geoarc/io/read.h"

namespace geoarc::io {

// The first input's files, each with its raw layer without features, and what they share with the other
// inputs.
struct Outline {
  std::vector<ReadJob> jobs;
  std::vector<RawLayer> raws;
  Crs datum;
};

// One for each file of an input. Throws UsageError for senseless options.
std::vector<ReadJob> jobs_for(std::span<const std::string> paths, const ReadOptions& options, int threads);

// As read_layers(). An outline stands in for the first input, and has its CRSs and datum settled.
std::vector<Layer> read_inputs(std::span<const Input> inputs, const ReadContext& context, Outline* outline);

}  // namespace geoarc::io
