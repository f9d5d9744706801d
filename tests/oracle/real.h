// Floating point with 256 bits, every operation correctly rounded by MPFR.
#pragma once

#include <mpfr.h>

#include <array>
#include <compare>

namespace geoarc::oracle {

class Real {
 public:
  Real(double value = 0);
  Real(const Real& other);
  Real& operator=(const Real& other);
  ~Real() = default;

  double rounded() const;

  mpfr_ptr get() { return &number_; }
  mpfr_srcptr get() const { return &number_; }

 private:
  static constexpr int kBits = 256;

  std::array<mp_limb_t, kBits / GMP_NUMB_BITS>
      limbs_{};  // Held in place: the heap would cost more than sums.
  __mpfr_struct number_{};
};

Real operator-(const Real& x);
Real operator+(const Real& x, const Real& y);
Real operator-(const Real& x, const Real& y);
Real operator*(const Real& x, const Real& y);
Real operator/(const Real& x, const Real& y);
std::partial_ordering operator<=>(const Real& x, const Real& y);
bool operator==(const Real& x, const Real& y);

const Real& pi();
Real abs(const Real& x);
Real sqrt(const Real& x);
Real sin(const Real& x);
Real cos(const Real& x);
Real atan2(const Real& y, const Real& x);

}  // namespace geoarc::oracle
