// Meshes that cover the sphere, with the same bits for a corner in each of its cells.
#pragma once

#include "support/zone_layer.h"

namespace geoarc::test {

// 6 side^2 quadrilaterals on the faces of a cube, which is first tilted by this angle about the axis through
// 0, 0. Untilted and with an even side, it has corners at the poles, and nests in one with twice the side.
ZoneLayer cubed_sphere(int side, double tilt_rad = 0);

// Each cell as two triangles, of which the second runs clockwise.
ZoneLayer in_triangles(const ZoneLayer& quadrilaterals);

}  // namespace geoarc::test
