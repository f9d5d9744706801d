// The accuracy that docs/geometry.md promises, against correctly rounded values. NaN matches only NaN.
#pragma once

#include <algorithm>
#include <span>

#include "geoarc/geometry.h"

namespace geoarc::test {

double half_turn(AngleUnit unit);

// The gap from |value| to the next double.
double ulp(double value);

// Within 1 ulp, or 1e-18 m.
bool length_matches(double got_m, double want_m);

// Each coordinate within 1 ulp, or 1e-12 m on the Earth; and the longitude within a half turn of 0.
bool position_matches(LonLat got, LonLat want, AngleUnit unit = AngleUnit::kDegrees);

// Within 1e-13 degree around the circle, and in [0, 360).
bool angle_matches(double got, double want, AngleUnit unit = AngleUnit::kDegrees);

// Unlike ==, this tells 0 from -0 and takes a NaN for itself.
template <class Column>
bool same_bits(const Column& first, const Column& second) {
  return std::ranges::equal(std::as_bytes(std::span(first.data(), first.size())),
                            std::as_bytes(std::span(second.data(), second.size())));
}

}  // namespace geoarc::test
