// The last steps of reading: from one input's pieces to its layer.
#pragma once

#include <vector>

#include "read/piece.h"

namespace geoarc::io {

// Throws InputError for a row that was refused, unless such are skipped, and for text that is not UTF-8.
void check_attributes(const FileJob& job, const Piece& piece);

// `job` stands for the whole input. Throws InputError if its geometry is not what the job wants.
Layer assemble_layer(const FileJob& job, std::vector<Piece> pieces, const Crs& datum);

// The steps of that which also serve an input that is read in ranges.
Piece join_files(const FileJob& job, std::vector<Piece> pieces, const Crs& datum);
void check_some_are_valid(const Piece& piece, std::size_t features);
void find_polygons(Layer& layer);
void note_omissions(Piece& piece);

}  // namespace geoarc::io
