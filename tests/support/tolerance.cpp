#include "support/tolerance.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace geoarc::test {

double half_turn(AngleUnit unit) { return unit == AngleUnit::kDegrees ? 180 : std::numbers::pi; }

double ulp(double value) {
  return std::nextafter(std::abs(value), std::numeric_limits<double>::infinity()) - std::abs(value);
}

bool length_matches(double got_m, double want_m) {
  if (std::isnan(want_m)) return std::isnan(got_m);
  return std::abs(got_m - want_m) <= std::max(ulp(want_m), 1e-18);
}

bool position_matches(LonLat got, LonLat want, AngleUnit unit) {
  if (std::isnan(want.lon)) return std::isnan(got.lon) && std::isnan(got.lat);
  const double half = half_turn(unit);
  const double per_radian = half / std::numbers::pi;
  const double picometre = 1e-12 / kEarthRadiusM * per_radian;
  const double east = std::abs(std::remainder(got.lon - want.lon, 2 * half));
  const bool at_pole = std::abs(want.lat) == half / 2;
  return std::abs(got.lon) <= half && std::abs(got.lat - want.lat) <= std::max(ulp(want.lat), picometre) &&
         (at_pole || east <= std::max(ulp(want.lon), picometre / std::cos(want.lat / per_radian)));
}

bool angle_matches(double got, double want, AngleUnit unit) {
  if (std::isnan(want)) return std::isnan(got);
  const double half = half_turn(unit);
  return got >= 0 && got < 2 * half && std::abs(std::remainder(got - want, 2 * half)) <= 1e-13 / 180 * half;
}

}  // namespace geoarc::test
