// The peer of the nearest jobs.
#pragma once

#include "intersect.h"

namespace geoarc::bench {

// The nearest arc of input 1 to each vertex of input 0, with its distance and foot.
Outcome nearest_with_s2(Trial& trial, S2Index kind);

}  // namespace geoarc::bench
