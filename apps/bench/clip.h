// The clip jobs' peers. The first input is lines or points, and each ring of the second is a zone.
#pragma once

#include "job.h"

namespace geoarc::bench {

// One index of all zones finds the pairs that cross, and only those go to S2Polygon::IntersectWithPolyline.
Outcome clip_lines_with_s2(Trial& trial);

// S2ContainsPointQuery, on an index that each thread shares.
Outcome clip_points_with_s2(Trial& trial);

}  // namespace geoarc::bench
