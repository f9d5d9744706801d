// The peers of the jobs that search within a distance, or among points.
#pragma once

#include "job.h"

namespace geoarc::bench {

// The pairs of input 0's tracks that are within range at some whole second.
Outcome encounters_with_scipy(Trial& trial, double within_m);

// The pairs of a vertex of input 0 and one of input 1.
Outcome points_within_with_scipy(Trial& trial, double within_m);

// The distances from each vertex of input 0 to its k nearest of input 1.
Outcome nearest_with_pykdtree(Trial& trial, std::size_t k);

// The pairs of a line of input 0 and one of input 1, each with its least distance.
Outcome lines_within_with_s2(Trial& trial, double within_m);

}  // namespace geoarc::bench
