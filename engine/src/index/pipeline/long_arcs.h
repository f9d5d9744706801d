// Arcs that last far longer than the others, such as those across a gap in the reception of a track.
#pragma once

#include "engine/src/index/pipeline/runs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// An arc that lasts longer than this should be a run of its own. It is negative if every arc should. The
// answer comes from a sample, and changes only how fast a search is.
double long_arc_duration(Executor& exec, const LinesView& lines, const Times& times);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
