// Grid cells the slow way: points by bisection among the edges, and lines by cutting each arc at every edge
// near it and asking where each piece's middle lies.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "oracle/vector.h"

namespace geoarc::oracle {

using RowAndColumn = std::pair<std::int64_t, std::int64_t>;

struct Grid {
  int numerator, denominator;  // Of a cell's side in degrees.

  double cell_deg() const { return static_cast<double>(numerator) / denominator; }
  std::int64_t columns() const { return (std::int64_t{360} * denominator + numerator - 1) / numerator; }
  std::int64_t rows() const { return (std::int64_t{180} * denominator + numerator - 1) / numerator; }

  // The double nearest to `index` cells past `origin_deg`.
  double edge(std::int64_t index, int origin_deg, AngleUnit unit) const;

  RowAndColumn cell_of(LonLat point, AngleUnit unit) const;
  std::map<RowAndColumn, Real> lengths_rad(const Lines& lines) const;
};

}  // namespace geoarc::oracle
