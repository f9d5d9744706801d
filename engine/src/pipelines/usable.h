// The check of coordinates, for pipelines that build no index.
#pragma once

#include "engine/src/pipelines/layer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Throws the CoordinateError for the first refused vertex or arc, if there is one.
void require_usable(Executor& exec, const Layer& layer);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
