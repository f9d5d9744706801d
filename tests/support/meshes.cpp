#include "support/meshes.h"

#include <array>
#include <cmath>
#include <numbers>

namespace geoarc::test {

ZoneLayer cubed_sphere(int side, double tilt_rad) {
  constexpr double kDegrees = 180 / std::numbers::pi;
  const auto tangent = [&](int step) {
    return step % side == 0 ? 2.0 * step / side - 1
                            : std::tan(std::numbers::pi / 4 * (2 * step - side) / side);
  };
  ZoneLayer mesh;
  for (int face = 0; face < 6; ++face) {
    const auto corner = [&](int across, int up) {
      std::array<double, 3> p{};
      p[face % 3] = face < 3 ? 1 : -1;
      p[(face + 1) % 3] = tangent(across);
      p[(face + 2) % 3] = tangent(up);
      const double y = p[1] * std::cos(tilt_rad) - p[2] * std::sin(tilt_rad);
      const double z = p[1] * std::sin(tilt_rad) + p[2] * std::cos(tilt_rad);
      return LonLat{kDegrees * std::atan2(y, p[0]), kDegrees * std::atan2(z, std::hypot(p[0], y))};
    };
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side;
      const int y = i / side;
      mesh.add(ZoneLayer::Starts::kZone,
               {corner(x, y), corner(x + 1, y), corner(x + 1, y + 1), corner(x, y + 1), corner(x, y)});
    }
  }
  return mesh;
}

ZoneLayer in_triangles(const ZoneLayer& quadrilaterals) {
  ZoneLayer mesh;
  for (std::size_t first = 0; first < quadrilaterals.rings.vertices.size(); first += 5) {
    const LonLat* const at = &quadrilaterals.rings.vertices[first];
    mesh.add(ZoneLayer::Starts::kZone, {at[0], at[1], at[2], at[0]});
    mesh.add(ZoneLayer::Starts::kZone, {at[0], at[3], at[2], at[0]});
  }
  return mesh;
}

}  // namespace geoarc::test
