// The cells of a mesh that add nothing: those of no area, and those that repeat another.
#pragma once

#include "engine/src/table/mesh/mesh.h"

namespace geoarc::io {

// Whether its corners are one or two points, go there and back, or all lie on one meridian or the equator.
bool has_no_area(const Mesh& mesh, std::size_t cell);

// Groups of the given cells that have the same corners, in any order. Each ascends, and has at least two.
std::vector<std::vector<std::int64_t>> find_repeats(const Mesh& mesh, std::span<const std::int64_t> cells);

}  // namespace geoarc::io
