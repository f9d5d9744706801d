// Adds vertices to a layer's edges, and keeps its other columns in step.
#pragma once

#include <span>

#include "geoarc/io/layer.h"

namespace geoarc::io {

struct AddedVertex {
  std::size_t edge;  // The number of its first vertex.
  double fraction;   // Of the way along it.
  LonLat at;
};

// `added` is in order along the layer. Each takes the stored number and attributes of its edge's first
// vertex, and its values are interpolated.
void add_vertices(std::span<const AddedVertex> added, Layer& layer);

}  // namespace geoarc::io
