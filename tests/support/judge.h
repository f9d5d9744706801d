// What GeographicLib says of geodesics. It shares no code with the engine. All angles are in degrees.
#pragma once

#include <GeographicLib/Geodesic.hpp>
#include <optional>

#include "geoarc/arc.h"
#include "support/generators.h"

namespace geoarc::test {

inline constexpr double kMicrometre = 1e-6;

// WGS 84, and the flattest and the longest Earth that are allowed.
inline constexpr Ellipsoid kEllipsoids[] = {kWgs84, {6378137, kMaxFlattening}, {6378137, -kMaxFlattening}};

class Judge {
 public:
  explicit Judge(const Ellipsoid& ellipsoid = kWgs84)
      : body_(ellipsoid.equatorial_radius_m, ellipsoid.flattening) {}

  struct Way {
    double length_m, departure, arrival;
    double reduced_length_m;  // How far the end moves sideways for each radian of the departure.
  };
  Way way(LonLat from, LonLat to) const;
  double distance_m(LonLat from, LonLat to) const { return way(from, to).length_m; }

  LonLat travel(LonLat from, double azimuth, double distance_m) const;
  LonLat along(const Segment& arc, double fraction) const;
  double azimuth_along(const Segment& arc, double fraction) const;

  // How far a point is to the left of the arc's extension, for one that is near it.
  double left_m(const Segment& arc, LonLat point) const;

  struct Foot {
    double distance_m, fraction;
  };
  Foot foot(const Segment& arc, LonLat point) const;

  // The fraction of A at which it crosses B. Requires arcs under a quarter of a turn.
  std::optional<double> crossing(const Segment& a, const Segment& b) const;

  // Of a ring that does not cross itself, and encloses under half of the surface.
  double area_m2(std::span<const LonLat> ring) const;

 private:
  GeographicLib::Geodesic body_;
};

}  // namespace geoarc::test
