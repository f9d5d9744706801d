// The boundaries of a layer's features, with running sums of the areas under their edges.
#pragma once

#include "engine/src/ops/area/pipeline/boundary_layer.h"
#include "kernels/area/boundaries_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// In the executor's memory, which copies share.
class Boundaries {
 public:
  // Checks every coordinate and ring, and throws CoordinateError.
  Boundaries(Executor& exec, const PolygonBatch& batch);

  const BoundaryLayer& layer() const { return layer_; }
  BoundariesView view() const {
    return {layer_.rings.view(), points_.data(), parallels_.data(),
            before_.data(),      owners_.data(), areas_.data()};
  }

  // The steps of the constructor. Public, because nvcc allows device lambdas only in such functions.
  void add_points(Executor& exec, double parallel_error_rad);
  void sum_edges(Executor& exec);
  void measure_features(Executor& exec);

 private:
  BoundaryLayer layer_;
  Buffer<Vec3<Dd<double>>> points_;
  Buffer<std::uint8_t> parallels_;
  Buffer<FixedArea> before_;
  Buffer<SignedOwner> owners_;
  Buffer<Dd<double>> areas_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
