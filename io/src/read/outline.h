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

// As read_layers(). Given an outline, it fills that, and reads no record of the first input's shapefiles.
std::vector<Layer> read_inputs(std::span<const Input> inputs, const ReadContext& context, Outline* outline);

}  // namespace geoarc::io
