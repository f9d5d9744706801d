// The grids of climate models: neN is a cubed sphere with N cells along each side, and icoN has the hexagons
// and pentagons round the vertices of an icosahedron whose edges were halved N times.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "layers.h"

namespace geoarc::bench {
namespace {

using Point = std::array<double, 3>;
using Triangle = std::array<std::size_t, 3>;

LonLat position_of(const Point& p) {
  constexpr double kDegrees = 180 / std::numbers::pi;
  return {kDegrees * std::atan2(p[1], p[0]), kDegrees * std::atan2(p[2], std::hypot(p[0], p[1]))};
}

BenchLayer cubed_sphere(int side) {
  std::vector<double> tangents(side + 1, 1);
  tangents[0] = -1;
  for (int i = 1; i < side; ++i) tangents[i] = std::tan(std::numbers::pi / 4 * (2 * i - side) / side);
  BenchLayer mesh;
  mesh.vertices.reserve(std::size_t{30} * side * side);
  for (int face = 0; face < 6; ++face) {
    std::vector<LonLat> below;
    for (const double up : tangents) {
      std::vector<LonLat> above;
      for (const double across : tangents) {
        Point p{};
        p[face % 3] = face < 3 ? 1 : -1;
        p[(face + 1) % 3] = face < 3 ? across : up;
        p[(face + 2) % 3] = face < 3 ? up : across;
        above.push_back(position_of(p));
      }
      for (std::size_t i = 1; i < below.size(); ++i) {
        mesh.vertices.insert(mesh.vertices.end(),
                             {below[i - 1], below[i], above[i], above[i - 1], below[i - 1]});
        if (face >= 3) std::reverse(mesh.vertices.end() - 5, mesh.vertices.end());
        mesh.end_line();
      }
      below = std::move(above);
    }
  }
  return mesh;
}

// Each triangle becomes four. New points come last, so neighbours are far apart in the list, as in real
// grids.
void halve_edges(std::vector<Point>& points, std::vector<Triangle>& triangles) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> middles;
  for (const Triangle& corners : triangles) {
    for (int i = 0; i < 3; ++i) middles[std::minmax(corners[i], corners[(i + 1) % 3])];
  }
  for (auto& [ends, middle] : middles) {
    Point sum{};
    for (int axis = 0; axis < 3; ++axis) sum[axis] = points[ends.first][axis] + points[ends.second][axis];
    const double length = std::hypot(sum[0], sum[1], sum[2]);
    middle = points.size();
    points.push_back({sum[0] / length, sum[1] / length, sum[2] / length});
  }
  for (const auto& [a, b, c] : std::exchange(triangles, {})) {
    const std::size_t ab = middles[std::minmax(a, b)];
    const std::size_t bc = middles[std::minmax(b, c)];
    const std::size_t ca = middles[std::minmax(c, a)];
    triangles.insert(triangles.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
  }
}

LonLat circumcentre(const Point& a, const Point& b, const Point& c) {
  Point normal{};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    normal[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]);
  }
  return position_of(normal);
}

BenchLayer icosahedral(int halvings) {
  std::vector<Point> points;
  std::vector<Triangle> triangles;  // Counterclockwise.
  for (std::size_t i = 0; i < 10; ++i) {
    const double lon = std::numbers::pi / 5 * static_cast<double>(i);
    points.push_back({std::cos(lon) * std::sqrt(0.8), std::sin(lon) * std::sqrt(0.8),
                      std::sqrt(0.2) * (i % 2 == 0 ? 1 : -1)});
    const std::size_t next = (i + 1) % 10;
    const std::size_t after = (i + 2) % 10;
    if (i % 2 == 0) triangles.insert(triangles.end(), {{i, next, after}, {i, after, 10}});
    if (i % 2 != 0) triangles.insert(triangles.end(), {{i, after, next}, {i, 11, after}});
  }
  points.insert(points.end(), {{0, 0, 1}, {0, 0, -1}});
  for (int i = 0; i < halvings; ++i) halve_edges(points, triangles);

  struct Wedge {
    std::size_t from, to;  // The triangle's other two corners.
    LonLat centre;
  };
  std::vector<std::vector<Wedge>> cells(points.size());
  for (const Triangle& at : triangles) {
    const LonLat centre = circumcentre(points[at[0]], points[at[1]], points[at[2]]);
    for (int i = 0; i < 3; ++i) cells[at[i]].push_back({at[(i + 1) % 3], at[(i + 2) % 3], centre});
  }
  BenchLayer mesh;
  for (const std::vector<Wedge>& wedges : cells) {
    auto wedge = wedges.begin();
    for (std::size_t i = 0; i <= wedges.size();
         ++i, wedge = std::ranges::find(wedges, wedge->to, &Wedge::from))
      mesh.vertices.push_back(wedge->centre);
    mesh.end_line();
  }
  return mesh;
}

}  // namespace

std::optional<BenchLayer> make_mesh(const std::string& name) {
  const std::size_t digits = name.find_first_of("0123456789");
  if (name.starts_with("ne") && digits == 2) return cubed_sphere(std::stoi(name.substr(digits)));
  if (name.starts_with("ico") && digits == 3) return icosahedral(std::stoi(name.substr(digits)));
  return std::nullopt;
}

}  // namespace geoarc::bench
