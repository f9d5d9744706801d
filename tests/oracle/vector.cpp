#include "oracle/vector.h"

#include <algorithm>

namespace geoarc::oracle {
namespace {

// What is left of an exact zero after rounding at 256 bits.
constexpr double kNoise = 0x1p-170;

Real denoised(const Real& x) { return abs(x) < kNoise ? Real() : x; }

}  // namespace

Vector operator+(const Vector& p, const Vector& q) { return {p.x + q.x, p.y + q.y, p.z + q.z}; }
Vector operator-(const Vector& p, const Vector& q) { return {p.x - q.x, p.y - q.y, p.z - q.z}; }
Vector operator*(const Real& factor, const Vector& p) { return {factor * p.x, factor * p.y, factor * p.z}; }
Real dot(const Vector& p, const Vector& q) { return p.x * q.x + p.y * q.y + p.z * q.z; }

Vector cross(const Vector& p, const Vector& q) {
  return {p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x};
}

Real norm(const Vector& p) { return sqrt(dot(p, p)); }
Vector normalized(const Vector& p) { return (1 / norm(p)) * p; }

Real to_radians(double angle, AngleUnit unit) {
  return unit == AngleUnit::kDegrees ? angle * pi() / 180 : Real(angle);
}

double from_radians(const Real& angle_rad, AngleUnit unit) {
  return (unit == AngleUnit::kDegrees ? angle_rad * 180 / pi() : angle_rad).rounded();
}

Vector unit_vector(LonLat position, AngleUnit unit) {
  const Real lon = to_radians(position.lon, unit);
  const Real lat = std::clamp(to_radians(position.lat, unit), -pi() / 2, pi() / 2);
  const Real from_axis = cos(lat);
  return {from_axis * cos(lon), from_axis * sin(lon), sin(lat)};
}

LonLat lon_lat(const Vector& p, AngleUnit unit) {
  return {from_radians(atan2(denoised(p.y), denoised(p.x)), unit),
          from_radians(atan2(denoised(p.z), sqrt(p.x * p.x + p.y * p.y)), unit)};
}

Real angle_rad(const Vector& p, const Vector& q) {
  return coincide(p, q) ? Real() : 2 * atan2(norm(p - q), norm(p + q));
}

bool coincide(const Vector& p, const Vector& q) {
  const Vector gap = p - q;
  return dot(gap, gap) < kNoGapRad * kNoGapRad;
}

Real azimuth_rad(const Vector& at, const Vector& target) {
  const Vector round_axis{-at.y, at.x, 0};
  const Vector east = norm(round_axis) < kNoGapRad ? Vector{0, 1, 0} : round_axis;
  const Real signed_rad = denoised(atan2(dot(target, east), dot(target, cross(at, east))));
  return signed_rad < 0 ? signed_rad + 2 * pi() : signed_rad;
}

Arc::Arc(const Vector& start, const Vector& end)
    : from(start),
      to(end),
      is_point(coincide(start, end)),
      normal(is_point ? Vector{} : normalized(cross(start, end))),
      length_rad(angle_rad(start, end)) {}

Vector Arc::foot(const Vector& p) const {
  if (dot(p, tangent(from)) > kNoise && dot(p, tangent(to)) < -kNoise) {
    return normalized(p - dot(p, normal) * normal);
  }
  return dot(p, to) - dot(p, from) > kNoise ? to : from;
}

bool Arc::holds(const Vector& p) const { return side(p) == 0 && coincide(p, foot(p)); }

int Arc::side(const Vector& p) const {
  const Real height = dot(p, normal);
  if (abs(height) < kNoGapRad) return 0;
  return height > 0 ? 1 : -1;
}

}  // namespace geoarc::oracle
