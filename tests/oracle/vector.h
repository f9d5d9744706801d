// Spherical geometry by the textbook's formulas, with enough bits that none needs care.
#pragma once

#include "geoarc/geometry.h"
#include "oracle/real.h"

namespace geoarc::oracle {

// Midway, in exponent, between what the engine must take for no gap and what it must take for one.
inline constexpr double kNoGapRad = 0x1p-80;

struct Vector {
  Real x, y, z;
};

Vector operator+(const Vector& p, const Vector& q);
Vector operator-(const Vector& p, const Vector& q);
Vector operator*(const Real& factor, const Vector& p);
Real dot(const Vector& p, const Vector& q);
Vector cross(const Vector& p, const Vector& q);
Real norm(const Vector& p);
Vector normalized(const Vector& p);

Real to_radians(double angle, AngleUnit unit);
double from_radians(const Real& angle_rad, AngleUnit unit);

// A latitude past a pole is that pole.
Vector unit_vector(LonLat position, AngleUnit unit = AngleUnit::kDegrees);
LonLat lon_lat(const Vector& p, AngleUnit unit = AngleUnit::kDegrees);

// These take unit vectors.
Real angle_rad(const Vector& p, const Vector& q);
bool coincide(const Vector& p, const Vector& q);

// Clockwise from north in [0, 2 pi), of the way from `at` towards `target`, which may also be a tangent.
// At a pole, north is reckoned as on the meridian 0.
Real azimuth_rad(const Vector& at, const Vector& target);

// The shorter way between two unit vectors, or a point if they coincide.
struct Arc {
  Arc(const Vector& start, const Vector& end);

  Vector tangent(const Vector& at) const { return cross(normal, at); }
  Vector foot(const Vector& p) const;  // The nearest point; `from` if both ends are.
  bool holds(const Vector& p) const;
  int side(const Vector& p) const;  // +1 left of the great circle, -1 right, 0 on it.

  Vector from, to;
  bool is_point;
  Vector normal;  // Of unit length, on the left. Zero for a point.
  Real length_rad;
};

}  // namespace geoarc::oracle
