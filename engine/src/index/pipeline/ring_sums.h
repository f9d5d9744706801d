// The sums of kernels/zone/ring_side.h for all rings of a layer.
#pragma once

#include "engine/src/runtime/pipeline/loaded_lines.h"
#include "kernels/zone/ring_side.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Which rings get RingSums::fan, which takes most of the time. Areas need it, and few sides do.
enum class Fans : std::uint8_t { kForSides, kForAreas };

// One for each part of `rings`, which are those of `polygons`. A part that is a line, or has no edge,
// encloses nothing. Requires coordinates that were checked. Throws CoordinateError for an open ring.
Buffer<RingSums> sum_rings(Executor& exec, const LoadedLines& rings, const Polygons& polygons, Fans fans);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
