// Turns a piece's coordinates and edges into the arcs that the engine takes.
#pragma once

#include "read/piece.h"

namespace geoarc::io {

// Takes a piece to the datum, following its edges if asked to, and screens it. Tracks have no edges yet.
void place_on_datum(const FileJob& job, const Crs& datum, Piece& piece);

// Follows the edges of tracks that are straight in longitude and latitude.
void follow_track_edges(const FileJob& job, Piece& piece);

}  // namespace geoarc::io
