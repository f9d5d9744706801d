// A sum without rounding that takes little memory, for results with millions of them.
#pragma once

#include <cmath>
#include <tuple>
#include <vector>

#include "geoarc/total.h"

namespace geoarc::io {

// Shewchuk's growing expansion: numbers whose bits do not overlap, and which add up to the sum exactly. It
// seldom needs more than three.
struct ExactTerms {
  std::vector<double> terms;

  ExactTerms& operator+=(double value) {
    std::size_t kept = 0;
    for (const double term : terms) {
      const double sum = value + term;
      const double error = std::abs(value) < std::abs(term) ? value - (sum - term) : term - (sum - value);
      if (error != 0 && std::isfinite(sum)) terms[kept++] = error;
      value = sum;
    }
    terms.resize(kept);
    terms.push_back(value);
    return *this;
  }

  ExactTerms& operator+=(const ExactTerms& more) {
    for (const double term : more.terms) *this += term;
    return *this;
  }

  void add_product(double one, double other) {
    const double product = one * other;
    *this += product;
    if (std::isfinite(product)) *this += std::fma(one, other, -product);
  }

  // Correctly rounded. NaN if nothing was added.
  double value() const {
    if (terms.size() < 3) return terms.empty() ? NAN : terms.back() + (terms.size() == 2 ? terms.front() : 0);
    Total sum;
    for (const double term : terms) sum += term;
    return sum.value();
  }

  auto members() { return std::tie(terms); }
};

}  // namespace geoarc::io
