// A row's line in the form that a flat map draws correctly.
#pragma once

#include <span>

#include "geoarc/densify.h"
#include "geoarc/io/table.h"

namespace geoarc::cli {

// Adds `line`, which is in options.sphere.unit, with vertices added and cut at 180. It is for the writer's
// threads to call row by row, so that the dense lines never all sit in memory.
void add_flat_line(std::span<const LonLat> line, const DensifyOptions& options, io::Shape& shape);

}  // namespace geoarc::cli
