// The last steps of reading: from one input's raw layers to its layer.
#pragma once

#include <vector>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// Throws InputError for a row that was refused, unless such are skipped, and for text that is not UTF-8.
void check_refusals(const ReadJob& job, const RawLayer& raw);

// `job` stands for the whole input. Throws InputError if its geometry is not what the job wants.
Layer assemble_layer(const ReadJob& job, std::vector<RawLayer> raws, const Crs& datum);

// The steps of that which also serve an input that is read in ranges.
RawLayer join_files(const ReadJob& job, std::vector<RawLayer> raws, const Crs& datum);
void check_some_are_valid(const RawLayer& raw, std::size_t features);
void find_polygons(Layer& layer);
void note_omissions(RawLayer& raw);

// Throws InputError if the layer's geometry is not what the job wants. An empty layer is of any kind.
void check_kind(const ReadJob& job, Layer& layer);

}  // namespace geoarc::io
