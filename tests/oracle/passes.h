// Passes, found by sampling the distance between every two arcs, and narrowing in on its extremes and roots.
// That is in long doubles. Least distances without times are then measured again with 256 bits.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::oracle {

struct NearInput {
  Polygons shapes{};  // Its lines must have feature offsets.
  bool has_polygons = false;
  std::span<const double> times{};
};

struct NearProblem {
  NearInput a{};
  std::optional<NearInput> b{};
  double within_m = 0;
  double max_dt = std::numeric_limits<double>::infinity();
  bool both_ways = false;  // With one input, each feature passes all others, and not only the later ones.
};

// A place along A is its vertex plus the fraction of the arc from there.
struct Pass {
  std::int64_t a_feature, b_feature;
  std::int64_t a_part;  // For polygons, the feature's first ring.
  long double entry, exit;
  double distance_m;
  long double least_at;  // Without times, the earliest of equals; infinite if B is only inside A.
  double length_m = 0;
};

// Sorted by entry, and then by B.
std::vector<Pass> passes(const NearProblem& problem);

// Joins stretches of the same parts and features that touch, and sorts them.
std::vector<Pass> joined_passes(const NearProblem& problem, std::vector<Pass> stretches);

// From a place of A to the places of a feature of B that count with it; infinite if there are none.
double distance_at_m(const NearProblem& problem, long double along, std::int64_t b_feature);

// Between a place of a layer and a position in degrees, and between two such positions.
double distance_m(const Lines& lines, long double along, LonLat position);
double distance_m(LonLat one, LonLat other);

}  // namespace geoarc::oracle
