// The rows of `clip` for lines. The job and the visits must outlive the table.
#pragma once

#include <cstddef>
#include <vector>

#include "geoarc/clip.h"
#include "job.h"

namespace geoarc::cli {

// Each row's geometry is its piece, which a flat map draws to within `edge_error_m`.
io::Table visit_table(const Job& job, const Visits& visits, double edge_error_m);

// A vertex of the first input, in the output's unit.
LonLat output_position(const Job& job, std::int64_t vertex);

// The entry, the line's vertices on the way, and the exit.
std::vector<LonLat> piece_of(const Job& job, const Visits& visits, std::size_t row);

// How many visits take in one of a track's long steps, where its course is a guess.
std::size_t count_on_long_steps(const Job& job, const Visits& visits);

}  // namespace geoarc::cli
