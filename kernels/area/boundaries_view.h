// The boundaries of a layer's features as kernels see them.
#pragma once

#include "kernels/area/edge_area.h"
#include "kernels/area/fixed_area.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct alignas(8) SignedOwner {
  std::uint32_t feature;
  std::int32_t sign;  // +1 if the feature is on the ring's left, else -1.
};

// In the executor's memory. An edge goes by the number of its first vertex.
struct BoundariesView {
  LinesView rings;
  const Vec3<Dd<double>>* points;  // Each vertex's unit vector.
  const std::uint8_t* parallels;   // For each edge, whether it follows_parallel(). Null if none may.
  const FixedArea* before;         // For each vertex, the sum of edge_area() over all earlier edges.
  const SignedOwner* owners;       // For each ring.
  const Dd<double>* areas;         // For each feature, in spheres.

  // Lane i is for the edge edge_of(i).
  template <class T, class F>
  GEOARC_INLINE MaskOf<T> are_parallels(const F& edge_of) const {
    if (parallels == nullptr) return T(0.0) > 0.0;
    return from_lanes<T>([&](int i) { return static_cast<double>(parallels[edge_of(i)]); }) > 0.0;
  }

  // Also for the number of features.
  GEOARC_INLINE std::int64_t first_ring_of(std::size_t feature) const {
    return rings.feature_offsets == nullptr ? static_cast<std::int64_t>(feature)
                                            : rings.feature_offsets[feature];
  }

  // A ring's part of its feature's area.
  GEOARC_INLINE FixedArea area_of_ring(std::uint32_t ring) const {
    return times(owners[ring].sign, before[rings.part_offsets[ring + 1]] - before[rings.part_offsets[ring]]);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
