// Each feature's nearest arc to a point, found by measuring every arc.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oracle/vector.h"

namespace geoarc::oracle {

struct Foot {
  std::uint32_t point;
  VertexIndex vertex;
  double distance_m;
  LonLat at;
  int side;
  double along_m;
  double fraction;
};

// For each point, a foot on each feature that has a vertex. Equal rounded distances go to the first arc.
// The lines must have feature offsets.
std::vector<std::vector<Foot>> feet_on_features(const Points& points, const Lines& lines,
                                                const Sphere& sphere);

}  // namespace geoarc::oracle
