// The axes of a LonLatGrid, checked and turned to run east and north.
#pragma once

#include <vector>

#include "geoarc/area.h"
#include "kernels/overlay/grid_view.h"

namespace geoarc {

// The arrays behind a LonLatGridView.
struct GridAxes {
  // On the authalic sphere of an ellipsoid with this flattening. Throws as area() does.
  GridAxes(const LonLatGrid& grid, double flattening);

  std::size_t cells() const { return static_cast<std::size_t>(shape.columns) * shape.rows; }

  GridShape shape{};
  std::vector<AxisValue> meridians, parallels, sines;
};

}  // namespace geoarc
