// The sphere on which everything has the area that it has on an ellipsoid. Longitudes stay the same.
//
// The area between the equator and a parallel goes with q(x), the sum of c[k] x^(2k + 1), where x is the sine
// of its latitude and c[k] = e^(2k) (2k + 2) / (2k + 1). The authalic latitude has the sine q(x) / q(1).
#pragma once

#include "kernels/math/plain_trigonometry.h"
#include "kernels/sphere/position.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

class AuthalicSphere {
 public:
  GEOARC_INLINE explicit AuthalicSphere(double flattening) : tails_{} {
    const double eccentricity2 = flattening * (2 - flattening);
    double power = 1;
    for (int k = 1; k <= kTerms; ++k) tails_[k - 1] = (power *= eccentricity2) * (2 * k + 2) / (2 * k + 1);
    for (int k = kTerms - 1; k > 0; --k) tails_[k - 1] += tails_[k];
    const double rest = tails_[0];
    for (double& tail : tails_) tail /= 2 + rest;
    radius_ = sqrt(1 + (rest / 2 * (1 - eccentricity2) - eccentricity2));
  }

  GEOARC_INLINE double radius() const { return radius_; }  // In equatorial radii.

  // Found as a step from the given latitude, so it is off by under 2^-58 rad. The equator and poles stay.
  template <class T>
  GEOARC_KERNEL Dd<T> latitude(const Dd<T>& degrees) const {
    const PlainSinCos<T> lat = plain_sin_cos(degrees);
    const T sin2 = lat.sin * lat.sin;
    T series = 0.0;
    for (int k = kTerms - 1; k >= 0; --k) series = fma(series, sin2, T(tails_[k]));
    // The new sine is lat.sin (1 - less), and the new cosine lat.cos (1 + more).
    const T less = lat.cos * lat.cos * series;
    const T of_square = sin2 * series * (2.0 - less);
    const T more = of_square / (1.0 + sqrt(1.0 + of_square));
    const T step =
        plain_atan2(-lat.sin * lat.cos * (less + more), 1.0 + (lat.cos * lat.cos * more - sin2 * less));
    return degrees + widen(step * (180 / kPi));
  }

 private:
  static constexpr int kTerms = 12;

  double tails_[kTerms];  // The sum of all c after c[k], over q(1).
  double radius_ = 1;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
