// Pairs of points that strain a distance formula.
#pragma once

#include <cmath>
#include <vector>

#include "support/generators.h"

namespace geoarc::test {

struct PointPairs {
  std::vector<LonLat> from, to;
};

// From one ulp apart to 1e-10 rad short of antipodal, some beside a pole, the equator or 180.
inline PointPairs hard_pairs(std::uint64_t seed, int count, AngleUnit unit = AngleUnit::kDegrees) {
  Random random(seed);
  TestLayer layer;
  for (int i = 0; i < count; ++i) {
    LonLat from = random.position();
    if (i % 5 == 1) from.lat = std::copysign(90 - random.log_uniform(1e-13, 1), from.lat);
    if (i % 5 == 2) from = {180 - random.log_uniform(1e-13, 1), random.log_uniform(1e-13, 1)};
    const double gap_rad = random.log_uniform(i % 3 == 0 ? 1e-10 : 1e-14, 3);
    LonLat to = travel(from, random.uniform(0, 7), i % 3 == 0 ? M_PI - gap_rad : gap_rad);
    if (i % 7 == 0) to = random.position();
    if (i % 11 == 0) to = {std::nextafter(from.lon, 0), from.lat};
    layer.add_feature({from, to});
  }
  if (unit == AngleUnit::kRadians) layer = layer.in_radians();
  PointPairs pairs;
  for (std::size_t i = 0; i < layer.vertices.size(); ++i) {
    (i % 2 == 0 ? pairs.from : pairs.to).push_back(layer.vertices[i]);
  }
  return pairs;
}

}  // namespace geoarc::test
