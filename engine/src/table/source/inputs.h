// From a job's inputs as they were read to its layers: the checks and choices that concern them all.
#pragma once

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// A file of one of the inputs, or an input that is in memory.
struct InputFile {
  std::size_t input = 0;
  ReadJob job;
  RawLayer raw{};
};

// Throws UsageError for senseless ones.
void check_options(const ReadOptions& options);

// Checks what the options name, settles the order within dates and positions, and returns the datum that all
// meet on. The files are in the order of their inputs. The first `outlined` have their columns, but no
// features yet.
Crs settle_inputs(std::span<InputFile> files, std::optional<double> radius_m, std::size_t outlined = 0);

// Once the layers are made. `has_outline` is as above, for the first.
void check_gap_options(std::span<const ReadOptions> inputs, std::span<const Layer* const> layers,
                       bool has_outline = false);

}  // namespace geoarc::io
