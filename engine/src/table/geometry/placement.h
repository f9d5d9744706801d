// Turns a raw layer's coordinates and edges into the arcs that the engine takes.
#pragma once

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// Takes a raw layer to the datum, following its edges if asked to, and checks its coordinates. Tracks have no
// edges yet.
void place_on_datum(const ReadJob& job, const Crs& datum, RawLayer& raw);

// Follows the edges of tracks, once their fixes are in order.
void follow_track_edges(const ReadJob& job, RawLayer& raw);

}  // namespace geoarc::io
