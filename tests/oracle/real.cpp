#include "oracle/real.h"

namespace geoarc::oracle {
namespace {

template <class Function, class... Reals>
Real apply(Function function, const Reals&... arguments) {
  Real result;
  function(result.get(), arguments.get()..., MPFR_RNDN);
  return result;
}

}  // namespace

Real::Real(double value) {
  (mpfr_custom_init_set)(&number_, MPFR_ZERO_KIND, 0, kBits, limbs_.data());
  if (value != 0) mpfr_set_d(&number_, value, MPFR_RNDN);
}

Real::Real(const Real& other) : limbs_(other.limbs_), number_(other.number_) {
  (mpfr_custom_move)(&number_, limbs_.data());
}

Real& Real::operator=(const Real& other) {
  if (this != &other) (mpfr_set)(&number_, other.get(), MPFR_RNDN);
  return *this;
}

double Real::rounded() const { return mpfr_get_d(&number_, MPFR_RNDN); }

Real operator-(const Real& x) { return apply(mpfr_neg, x); }
Real operator+(const Real& x, const Real& y) { return apply(mpfr_add, x, y); }
Real operator-(const Real& x, const Real& y) { return apply(mpfr_sub, x, y); }
Real operator*(const Real& x, const Real& y) { return apply(mpfr_mul, x, y); }
Real operator/(const Real& x, const Real& y) { return apply(mpfr_div, x, y); }

std::partial_ordering operator<=>(const Real& x, const Real& y) {
  if (mpfr_unordered_p(x.get(), y.get()) != 0) return std::partial_ordering::unordered;
  return mpfr_cmp(x.get(), y.get()) <=> 0;
}

bool operator==(const Real& x, const Real& y) { return mpfr_equal_p(x.get(), y.get()) != 0; }

const Real& pi() {
  static const Real value = apply(mpfr_const_pi);
  return value;
}

Real abs(const Real& x) { return apply(mpfr_abs, x); }
Real sqrt(const Real& x) { return apply(mpfr_sqrt, x); }
Real sin(const Real& x) { return apply(mpfr_sin, x); }
Real cos(const Real& x) { return apply(mpfr_cos, x); }
Real atan2(const Real& y, const Real& x) { return apply(mpfr_atan2, y, x); }

}  // namespace geoarc::oracle
