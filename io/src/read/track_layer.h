// Makes tracks of a piece's points.
#pragma once

#include "read/piece.h"

namespace geoarc::io {

// Joins the points if they have a source of tracks, breaks tracks at gaps, and notes the long steps that are
// left.
void assemble_tracks(const FileJob& job, Piece& piece);

}  // namespace geoarc::io
