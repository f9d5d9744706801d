#include "oracle/grid.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace geoarc::oracle {
namespace {

// The last index below `count` for which reached(index) holds, or 0.
template <class Reached>
std::int64_t last_reached(std::int64_t count, const Reached& reached) {
  std::int64_t low = 0;
  while (count - low > 1) {
    const std::int64_t middle = (low + count) / 2;
    (reached(middle) ? low : count) = middle;
  }
  return low;
}

class Cutter {
 public:
  Cutter(const Grid& grid, AngleUnit unit, const Arc& arc)
      : grid_(grid), unit_(unit), arc_(arc), ahead_(arc.tangent(arc.from)) {}

  void add_lengths(std::map<RowAndColumn, Real>& lengths) {
    add_cut(atan2(ahead_.z, arc_.from.z));  // The apexes, so that no piece's middle is one.
    add_cut(atan2(-ahead_.z, -arc_.from.z));
    const auto [row, column] = cell_of(arc_.from);
    const double reach_deg = from_radians(arc_.length_rad, AngleUnit::kDegrees);
    const auto near = static_cast<std::int64_t>(reach_deg / grid_.cell_deg()) + 2;
    for (std::int64_t i = std::max<std::int64_t>(row - near, 1); i < std::min(row + near, grid_.rows()); ++i)
      cut_at_parallel(edge_rad(i, -90));
    const double turn_deg = std::remainder(lon_lat(arc_.to).lon - lon_lat(arc_.from).lon, 360);
    const auto across = static_cast<std::int64_t>(std::abs(turn_deg) / grid_.cell_deg()) + 3;
    for (std::int64_t i = column - across; i < column + across; ++i)
      cut_at_meridian(edge_rad((i + 4 * grid_.columns()) % grid_.columns(), -180));

    std::ranges::sort(cuts_, [](const Real& a, const Real& b) { return a < b; });
    for (std::size_t i = 1; i < cuts_.size(); ++i) {
      const Real length = cuts_[i] - cuts_[i - 1];
      if (length < kNoGapRad) continue;
      const Real middle = cuts_[i] - length / 2;
      Real& total = lengths[cell_of(cos(middle) * arc_.from + sin(middle) * ahead_)];
      total = total + length;
    }
  }

 private:
  Real edge_rad(std::int64_t index, int origin_deg) const {
    return to_radians(grid_.edge(index, origin_deg, unit_), unit_);
  }

  RowAndColumn cell_of(const Vector& p) const {
    const Real noise = 0x1p-160;
    const Real lat = atan2(p.z, sqrt(p.x * p.x + p.y * p.y)) + noise;
    Real lon = atan2(p.y, p.x) + noise;
    if (lon >= pi()) lon = lon - 2 * pi();
    const bool before_first = lon < edge_rad(0, -180);
    return {last_reached(grid_.rows(), [&](std::int64_t i) { return lat >= edge_rad(i, -90); }),
            last_reached(grid_.columns(),
                         [&](std::int64_t i) { return before_first || lon >= edge_rad(i, -180); })};
  }

  void add_cut(const Real& along) {
    const Real wrapped = along < 0 ? along + 2 * pi() : along;
    if (wrapped < arc_.length_rad) cuts_.push_back(wrapped);
  }

  void cut_at_meridian(const Real& lon) {
    const Vector normal{-sin(lon), cos(lon), 0};
    const Real along = atan2(-dot(normal, arc_.from), dot(normal, ahead_));
    add_cut(along < 0 ? along + pi() : along);
  }

  void cut_at_parallel(const Real& lat) {
    const Real z = sin(lat);
    const Real room = arc_.from.z * arc_.from.z + ahead_.z * ahead_.z - z * z;
    if (room <= 0x1p-200) return;
    const Real apex = atan2(ahead_.z, arc_.from.z);
    const Real half = atan2(sqrt(room), z);
    add_cut(apex - half);
    add_cut(apex + half);
  }

  const Grid& grid_;
  AngleUnit unit_;
  const Arc& arc_;
  Vector ahead_;
  std::vector<Real> cuts_{0, arc_.length_rad};
};

}  // namespace

double Grid::edge(std::int64_t index, int origin_deg, AngleUnit unit) const {
  const Real degrees = Real(static_cast<double>(index * numerator)) / denominator + origin_deg;
  return (unit == AngleUnit::kDegrees ? degrees : degrees * pi() / 180).rounded();
}

RowAndColumn Grid::cell_of(LonLat point, AngleUnit unit) const {
  int origin_deg = 540;
  while (point.lon < edge(0, origin_deg, unit)) origin_deg -= 360;
  return {last_reached(rows(), [&](std::int64_t i) { return point.lat >= edge(i, -90, unit); }),
          last_reached(columns(), [&](std::int64_t i) { return point.lon >= edge(i, origin_deg, unit); })};
}

std::map<RowAndColumn, Real> Grid::lengths_rad(const Lines& lines) const {
  std::map<RowAndColumn, Real> lengths;
  for (std::size_t part = 0; part < lines.part_count(); ++part) {
    for (std::int64_t i = lines.part_offsets[part] + 1; i < lines.part_offsets[part + 1]; ++i) {
      const Arc arc(unit_vector(lines.vertices[i - 1], lines.unit),
                    unit_vector(lines.vertices[i], lines.unit));
      if (!arc.is_point) Cutter(*this, lines.unit, arc).add_lengths(lengths);
    }
  }
  return lengths;
}

}  // namespace geoarc::oracle
