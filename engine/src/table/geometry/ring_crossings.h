// The notice of polygons whose rings cross themselves.
#pragma once

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// One for all of them, with their names.
void note_ring_crossings(int threads, RawLayer& raw);

}  // namespace geoarc::io
