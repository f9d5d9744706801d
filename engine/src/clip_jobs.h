// The pipelines that the calls of clip.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <vector>

#include "geoarc/clip.h"

namespace geoarc {

struct RingOwner {
  std::uint32_t polygon;  // Its first ring.
  std::uint32_t zone;
};

// Zones whose offsets have been checked.
struct ZoneRings {
  Lines rings;
  std::vector<RingOwner> owners;  // One for each ring.
};

template <class Exec>
Visits run_clip_lines(Exec& exec, const Lines& lines, const ZoneRings& zones, const Sphere& sphere);

template <class Exec>
PointsInZones run_clip_points(Exec& exec, const Points& points, const ZoneRings& zones);

}  // namespace geoarc
