// Features whose rings, as given, are not the boundary of what they hold: those with several rings, and those
// whose ring touches itself. The host finds that boundary for every back end.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc {

// What a feature's boundary alone cannot tell.
struct FeatureSide {
  float signed_spheres =
      0;  // Its area, roughly, positive if it lies on the left. An even number may be added.
  bool holds_reference = false;
};

struct TangledFeature {
  std::int64_t feature;
  bool has_contacts;
};

// One feature's boundary, with the inside on the left. Each vertex is in degrees, as a double and what that
// leaves out. Neighbours differ in the former.
struct UntangledFeature {
  std::vector<LonLat> vertices, rests;
  std::vector<std::int64_t> offsets;
  FeatureSide side;
};

// Requires usable rings in host memory.
std::vector<UntangledFeature> untangle(const Polygons& layer, std::span<const TangledFeature> features,
                                       int threads);

}  // namespace geoarc
