// Makes tracks of a piece's points.
#pragma once

#include <cstdint>

#include "read/piece.h"

namespace geoarc::io {

// Joins the points if they have a source of tracks, breaks tracks at gaps, and notes the long steps that are
// left.
void assemble_tracks(const FileJob& job, Piece& piece);

// The steps of that, for an input whose tracks are made a run at a time.
void make_tracks(const FileJob& job, std::int64_t first_fid, Piece& piece);
bool seeks_long_steps(const ReadOptions& options);
void note_long_steps(std::size_t count, double longest_m, double suggested_max_gap_m, Piece& piece);

}  // namespace geoarc::io
