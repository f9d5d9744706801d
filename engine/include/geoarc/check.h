// The rules by which every call refuses coordinates, for callers that want to skip bad features first.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "geoarc/geometry.h"

namespace geoarc {

struct Fault {
  std::size_t vertex = 0;
  std::string reason;
};

// The first point that is not finite, is over 1e-6 degree past a pole, or has a longitude past 720 degrees.
std::optional<Fault> check_points(std::span<const LonLat> points, AngleUnit unit = AngleUnit::kDegrees);

// The same for one part of a line, whose arcs must also end over 1e-9 degree from their start's antipode.
std::optional<Fault> check_part(std::span<const LonLat> vertices, AngleUnit unit = AngleUnit::kDegrees);

// The same in sphere.unit. On an ellipsoid, an arc must also have only one shortest geodesic.
std::optional<Fault> check_arcs(std::span<const LonLat> vertices, const Sphere& sphere);

}  // namespace geoarc
