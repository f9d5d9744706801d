#include "support/judge.h"

#include <GeographicLib/GeodesicLine.hpp>
#include <GeographicLib/PolygonArea.hpp>
#include <algorithm>
#include <cmath>
#include <utility>

namespace geoarc::test {
namespace {

using GeographicLib::Math;

// The place between 0 and 1 at which f changes its sign.
template <class F>
double bisect(double low, double high, const F& f) {
  const bool starts_positive = f(low) > 0;
  for (int step = 0; step < 52; ++step) {
    const double middle = (low + high) / 2;
    ((f(middle) > 0) == starts_positive ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace

Judge::Way Judge::way(LonLat from, LonLat to) const {
  Way found{};
  body_.Inverse(from.lat, from.lon, to.lat, to.lon, found.length_m, found.departure, found.arrival,
                found.reduced_length_m);
  return found;
}

LonLat Judge::travel(LonLat from, double azimuth, double distance_m) const {
  LonLat to;
  body_.Direct(from.lat, from.lon, azimuth, distance_m, to.lat, to.lon);
  return to;
}

LonLat Judge::along(const Segment& arc, double fraction) const {
  const Way whole = way(arc.from, arc.to);
  return travel(arc.from, whole.departure, fraction * whole.length_m);
}

double Judge::azimuth_along(const Segment& arc, double fraction) const {
  const Way whole = way(arc.from, arc.to);
  LonLat at;
  double azimuth = 0;
  body_.Direct(arc.from.lat, arc.from.lon, whole.departure, fraction * whole.length_m, at.lat, at.lon,
               azimuth);
  return azimuth;
}

double Judge::left_m(const Segment& arc, LonLat point) const {
  const Way to_point = way(arc.from, point);
  return to_point.reduced_length_m *
         Math::sind(Math::AngDiff(to_point.departure, way(arc.from, arc.to).departure));
}

Judge::Foot Judge::foot(const Segment& arc, LonLat point) const {
  const GeographicLib::GeodesicLine line =
      body_.InverseLine(arc.from.lat, arc.from.lon, arc.to.lat, arc.to.lon);
  double distance_m = 0;
  const auto approaches = [&](double fraction) {
    LonLat at;
    double heading = 0;
    line.Position(fraction * line.Distance(), at.lat, at.lon, heading);
    const Way to_point = way(at, point);
    distance_m = to_point.length_m;
    return Math::cosd(to_point.departure - heading);
  };
  double before = approaches(0);
  Foot nearest{distance_m, 0};
  const double stretches = std::ceil(line.Arc() / 10);
  for (double end = 1; end <= stretches; ++end) {
    const double after = approaches(end / stretches);
    const bool turns = std::exchange(before, after) > 0 && after < 0;
    const double fraction =
        turns ? bisect((end - 1) / stretches, end / stretches, approaches) : end / stretches;
    if (distance_m < nearest.distance_m) nearest = {distance_m, fraction};
  }
  return nearest;
}

std::optional<double> Judge::crossing(const Segment& a, const Segment& b) const {
  const double a_end = left_m(b, a.to);
  if (left_m(b, a.from) * a_end >= 0 || left_m(a, b.from) * a_end <= 0 || left_m(a, b.to) * a_end >= 0)
    return std::nullopt;
  return bisect(0, 1, [&](double fraction) { return left_m(b, along(a, fraction)); });
}

double Judge::area_m2(std::span<const LonLat> ring) const {
  GeographicLib::PolygonArea polygon(body_);
  for (const LonLat& vertex : ring) polygon.AddPoint(vertex.lat, vertex.lon);
  double perimeter_m = 0;
  double area_m2 = 0;
  polygon.Compute(false, true, perimeter_m, area_m2);
  return std::abs(area_m2);
}

}  // namespace geoarc::test
