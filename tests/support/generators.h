// Seeded inputs, in degrees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/layer.h"

namespace geoarc::test {

// SplitMix64, because the standard distributions differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  double uniform(double low, double high);
  double log_uniform(double low, double high);
  int integer(int low, int high);  // Both ends included.
  bool chance(double probability) { return uniform(0, 1) < probability; }
  LonLat position();  // Uniform over the sphere.

 private:
  std::uint64_t state_;
};

// The point at a distance and azimuth from another, to about an ulp.
LonLat travel(LonLat from, long double azimuth_rad, long double distance_rad);

// Arc i of each layer passes one point, at angles down to 1e-11 rad. Lengths run from a millimetre to 1e-5
// rad short of antipodal. Some of the points are near a pole, the antimeridian or longitude and latitude 0.
std::pair<TestLayer, TestLayer> grazing_arcs(Random& random, int count);

// A few whole degrees each way, on which lines share vertices and meridians.
struct Lattice {
  const char* name;
  LonLat south_west;
  int columns, rows;
  LonLat step{1, 1};
};

inline constexpr Lattice kLattices[] = {
    {"across the equator", {-2, -2}, 5, 5},
    {"along the equator", {3, 0}, 9, 1},
    {"at mid latitude", {24, 50}, 3, 6},
    {"across the antimeridian", {178, -1}, 5, 4},
    {"around the north pole", {-180, 88}, 9, 3, {45, 1}},
    {"around the south pole", {0, -90}, 7, 3, {60, 2}},
    {"over the globe", {-180, -90}, 9, 7, {45, 30}},
};

// Features of one or more parts, with rings, spikes, repeated vertices, points, empty parts, longitudes a
// turn apart, and stretches that follow a part of `follow` or of the new layer, forwards or backwards.
TestLayer lattice_lines(Random& random, const Lattice& lattice, int features, const TestLayer& follow = {});

// Wandering lines that start within `spread_rad` of `centre`, with steps of about `step_rad`.
struct Walks {
  std::size_t lines = 1;
  std::size_t arcs_each = 1;
  double step_rad = 1e-3;
  LonLat centre{};
  double spread_rad = 0.1;
};

void add_walks(Random& random, const Walks& walks, TestLayer& layer);
TestLayer walks(std::uint64_t seed, std::size_t lines, std::size_t arcs_each, double step_rad);

}  // namespace geoarc::test
