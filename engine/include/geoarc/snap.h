// Moves vertices that lie close together onto one of them. docs/geometry.md has the rules.
#pragma once

#include <cstddef>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"

namespace geoarc {

struct SnapOptions {
  double distance_m = 0.001;
  double radius_m = kEarthRadiusM;
};

// The inputs' vertices, in their order and unit, so that their offsets still apply.
struct Snapped {
  Column<LonLat> a, b;
  std::size_t moved = 0;
};

// Snaps the vertices of two layers together, or those of one if `b` is empty. Both must have the same unit.
// Guarantees:
//   (1) A vertex stays, or moves by at most distance_m onto one that stays.
//   (2) Places that remain are over distance_m apart, and vertices that coincided still do.
//   (3) Vertices that are all within distance_m of each other, and of no others, go to the first of them.
// Throws CoordinateError for a refused vertex, with its index as the feature.
Snapped snap(Engine& engine, const Points& a, const Points& b, const SnapOptions& options = {});

}  // namespace geoarc
