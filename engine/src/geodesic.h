// GeographicLib's geodesics, in this project's terms.
#pragma once

#include <GeographicLib/Geodesic.hpp>
#include <algorithm>
#include <numbers>

#include "geoarc/geometry.h"

namespace geoarc {

struct Geodesic {
  double length_m;
  double departure_deg, arrival_deg;  // In [-180, 180].
  double reduced_length_m;            // How far the end moves sideways for each radian of the departure.
};

// GeographicLib takes degrees, and no latitude past a pole. From radians this rounds, by up to 3 nm on Earth.
inline LonLat in_degrees(const LonLat& point, AngleUnit unit) {
  const long double factor = unit == AngleUnit::kDegrees ? 1 : 180 / std::numbers::pi_v<long double>;
  return {static_cast<double>(point.lon * factor),
          std::clamp(static_cast<double>(point.lat * factor), -90.0, 90.0)};
}

inline Geodesic geodesic_between(const GeographicLib::Geodesic& body, const LonLat& from_deg,
                                 const LonLat& to_deg) {
  Geodesic way{};
  body.Inverse(from_deg.lat, from_deg.lon, to_deg.lat, to_deg.lon, way.length_m, way.departure_deg,
               way.arrival_deg, way.reduced_length_m);
  return way;
}

}  // namespace geoarc
