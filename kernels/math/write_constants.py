#!/usr/bin/env python3
"""Print constants.h, which is committed. Needs mpmath."""

from mpmath import chebyfit, cospi, factorial, mp, mpf, pi, sinc, sinpi, sqrt

mp.prec = 300


def pair(value: mpf) -> str:
    high = float(value)
    return f"{{{high.hex()}, {float(value - high).hex()}}}"


def function(name: str, value: mpf) -> str:
    return f"GEOARC_INLINE Dd<double> {name}() {{ return {pair(value)}; }}"


def polynomial(name: str, coefficients: list[mpf]) -> str:
    first, *rest = (float(c).hex() for c in coefficients)
    steps = "".join(f"  sum = mul_add(sum, square, T({c}));\n" for c in rest)
    head = f"template <class T>\nGEOARC_INLINE T {name}(const T& square) {{\n"
    return f"{head}  T sum = {first};\n{steps}  return sum;\n}}"


def main() -> None:
    sine, sine_error = chebyfit(lambda z: pi * sinc(pi * sqrt(z)), [0, 0.25], 7, error=True)
    cosine, cosine_error = chebyfit(lambda z: cospi(sqrt(z)), [0, 0.25], 8, error=True)
    sines = "".join(f"      {pair(sinpi(mpf(degrees) / 180))},\n" for degrees in range(91))
    print(f"""// Written by write_constants.py.
#pragma once

#include <array>

#include "kernels/math/double_double.h"

namespace geoarc {{
inline namespace GEOARC_TARGET {{

// clang-format off
{function("radians_per_degree", pi / 180)}
{function("degrees_per_radian", 180 / pi)}
{chr(10).join(function(f"inverse_factorial_{n}", 1 / factorial(n)) for n in range(3, 7))}

// sin(pi x) / x from x^2, for |x| <= 1/2, to {float(sine_error):.1e}.
{polynomial("rough_sine_series", sine)}

// cos(pi x) from x^2, for |x| <= 1/2, to {float(cosine_error):.1e}.
{polynomial("rough_cosine_series", cosine)}

// The sines of 0 to 90 whole degrees.
constexpr std::array<Dd<double>, 91> quadrant_sines() {{
  return {{{{
{sines}  }}}};
}}
// clang-format on

}}  // namespace GEOARC_TARGET
}}  // namespace geoarc""")


if __name__ == "__main__":
    main()
