#include "geoarc/check.h"

#include <array>
#include <charconv>
#include <cmath>

#include "kernels/ellipsoid/validity.h"

namespace geoarc {
namespace {

std::string text(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string text(const LonLat& point) { return '(' + text(point.lon) + ", " + text(point.lat) + ')'; }

std::string why_out_of_range(const LonLat& point, AngleUnit unit) {
  const bool degrees = unit == AngleUnit::kDegrees;
  if (!std::isfinite(point.lon) || !std::isfinite(point.lat))
    return text(point) + " is not a finite position";
  if (!in_range({0, point.lat}, unit)) {
    return "latitude " + text(point.lat) + " is outside " + (degrees ? "[-90, 90]" : "[-pi/2, pi/2]");
  }
  return "longitude " + text(point.lon) + " is outside " + (degrees ? "[-720, 720]" : "[-4 pi, 4 pi]");
}

}  // namespace

std::optional<Fault> check_points(std::span<const LonLat> points, AngleUnit unit) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!in_range(points[i], unit)) return Fault{i, why_out_of_range(points[i], unit)};
  }
  return std::nullopt;
}

std::optional<Fault> check_part(std::span<const LonLat> vertices, AngleUnit unit) {
  const std::size_t at = first_refused(vertices.data(), vertices.size(), unit);
  if (at == vertices.size()) return std::nullopt;
  if (!in_range(vertices[at], unit)) return Fault{at, why_out_of_range(vertices[at], unit)};
  return Fault{at, "the arc from " + text(vertices[at]) + " to " + text(vertices[at + 1]) +
                       " has antipodal ends, so no way between them is the shorter. Add a vertex on the way"};
}

std::optional<Fault> check_arcs(std::span<const LonLat> vertices, const Sphere& sphere) {
  const std::optional<Fault> fault = check_part(vertices, sphere.unit);
  const std::size_t usable = fault ? fault->vertex : vertices.size();
  for (std::size_t arc = 0; sphere.flattening != 0 && arc + 1 < usable; ++arc) {
    const LonLat& from = vertices[arc];
    const LonLat& to = vertices[arc + 1];
    if (may_have_two_geodesics(from, to) &&
        has_two_geodesics(sphere.flattening, position(from, sphere.unit), position(to, sphere.unit)) != 0)
      return Fault{arc, "the arc from " + text(from) + " to " + text(to) +
                            " is so nearly antipodal that two geodesics on the ellipsoid are equally short. "
                            "Add a vertex on the way"};
  }
  return fault;
}

}  // namespace geoarc
