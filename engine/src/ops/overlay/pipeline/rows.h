// From terms of the areas that pairs of features share to an overlay's rows.
#pragma once

#include <vector>

#include "engine/src/ops/overlay/jobs.h"
#include "kernels/area/fixed_area.h"
#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A grid's axes in the executor's memory.
class LoadedGrid {
 public:
  LoadedGrid(Executor& exec, const GridAxes& axes)
      : shape_(axes.shape),
        meridians_(exec.input<AxisValue>(axes.meridians)),
        parallels_(exec.input<AxisValue>(axes.parallels)),
        sines_(exec.input<AxisValue>(axes.sines)) {}

  LonLatGridView view() const { return {shape_, meridians_.data(), parallels_.data(), sines_.data()}; }

 private:
  GridShape shape_;
  Buffer<const AxisValue> meridians_, parallels_, sines_;
};

// The features of one side of an overlay: polygons, or consecutive cells of a grid.
struct FeatureAreas {
  std::size_t count;
  const Dd<double>* of_polygons;
  LonLatGridView grid{};
  std::uint32_t first_cell = 0;

  // In spheres.
  GEOARC_INLINE Dd<double> operator[](std::uint32_t feature) const {
    return of_polygons != nullptr ? of_polygons[feature] : grid.area_of(first_cell + feature);
  }
};

// In any order. A pair's terms add up to its area, up to whole spheres.
struct AreaTerms {
  AreaTerms(Executor& exec, std::size_t count);

  Buffer<std::uint64_t>
      keys;  // A's feature times the number of B's, plus B's. Or the first past those, for none.
  Buffer<FixedArea> areas;
};

// Each term of a large job is sorted, which is limited to 2^31 at once. Throws where a batch should be
// smaller.
void require_few_enough(std::size_t terms);

Overlay rows_of(Executor& exec, AreaTerms terms, const FeatureAreas& a, const FeatureAreas& b,
                double radius_m);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
