// The check of coordinates, for pipelines that build no index.
#pragma once

#include "engine/src/runtime/pipeline/loaded_lines.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Throws the CoordinateError for the first refused vertex or arc, if there is one.
void require_usable(Executor& exec, const LoadedLines& layer, bool allows_antipodes = false);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
