// Degrees and radians, for geometry that is drawn or stored beside a result. The conversion rounds.
#pragma once

#include <numbers>

#include "geoarc/geometry.h"

namespace geoarc::io {

inline double in_unit(double angle, AngleUnit from, AngleUnit to) {
  if (from == to) return angle;
  return to == AngleUnit::kDegrees ? angle / std::numbers::pi * 180 : angle / 180 * std::numbers::pi;
}

inline LonLat in_unit(LonLat point, AngleUnit from, AngleUnit to) {
  return {.lon = in_unit(point.lon, from, to), .lat = in_unit(point.lat, from, to)};
}

}  // namespace geoarc::io
