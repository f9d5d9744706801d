// Quick looks at rings, which tell how much work it takes to find the boundary of what they enclose.
#pragma once

#include "kernels/zone/ring_side.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// True for all arcs over 166 degrees. Their ends' vectors fix them too loosely, so they are halved
// beforehand.
GEOARC_INLINE bool is_nearly_antipodal(const Position<double>& from, const Position<double>& to) {
  return abs(from.lat.hi + to.lat.hi) < 30 &&
         (abs(wrap_degrees(to.lon.hi - from.lon.hi)) > 150 || max(abs(from.lat.hi), abs(to.lat.hi)) > 60);
}

inline constexpr std::uint32_t kMostCellEdges = 12;

// Which lanes' rings surely are small, do not touch themselves, and enclose their smaller side, away from the
// reference point. Nearly all cells of meshes pass. The test is that a ring goes once round its centre, and
// never turns back. Each ring has up to kMostCellEdges edges, and ends with the coordinates that it starts
// with.
GEOARC_INLINE unsigned small_simple_rings(const LonLat* const* firsts, const std::uint32_t* edges,
                                          AngleUnit unit, const Vec3<double>& reference) {
  constexpr double kMostSquaredRadius = 0.1;
  // A ring that touches a pole may have a side that only the flat map tells.
  const double most_lat = 89.999 * (unit == AngleUnit::kDegrees ? 1 : radians_per_degree().hi);
  std::uint32_t most_edges = 1;
  for (int i = 0; i < kLanes; ++i) most_edges = max(most_edges, edges[i]);

  Vec3<Lanes> points[kMostCellEdges + 1];
  unsigned repeats[kMostCellEdges + 1];
  unsigned passed = (1U << kLanes) - 1;
  Lanes last_lon = 0.0;
  Lanes last_lat = 0.0;
  Vec3<Lanes> centre{0.0, 0.0, 0.0};
  for (std::uint32_t nth = 0; nth <= most_edges; ++nth) {
    Lanes lon;
    Lanes lat;
    gather_pairs([&](int i) { return &firsts[i][min(nth, edges[i])].lon; }, lon, lat);
    points[nth] = nth < most_edges ? rough_vector(lon, lat, unit) : points[0];
    const MaskOf<Lanes> is_repeat = (lon == last_lon) & (lat == last_lat);
    repeats[nth] = bits(is_repeat);
    if (nth > 0) centre = select(is_repeat, centre, centre + points[nth]);
    passed &= bits(abs(lat) < most_lat);
    last_lon = lon;
    last_lat = lat;
  }
  centre = centre * (1.0 / max(norm(centre), Lanes(1.0)));

  Vec3<Lanes> from = points[0] - centre;
  const Vec3<Lanes> across = cross(centre, from);
  Lanes squared_radius = 0.0;
  unsigned turns_left = passed;
  unsigned turns_right = passed;
  // Each time round, the ring passes once to the positive side of a plane through its centre.
  unsigned was_positive = bits(rough_dot(across, from) > 0.0);
  unsigned once = 0;
  unsigned twice = 0;
  for (std::uint32_t nth = 1; nth <= most_edges; ++nth) {
    const Vec3<Lanes> to = points[nth] - centre;
    const Lanes turn = rough_dot(centre, cross(from, to));
    const Lanes tolerance = chord_tolerance(from, to);
    turns_left &= bits(turn > tolerance) | repeats[nth];
    turns_right &= bits(turn < -tolerance) | repeats[nth];
    const unsigned is_positive = bits(rough_dot(across, to) > 0.0);
    twice |= once & is_positive & ~was_positive;
    once |= is_positive & ~was_positive;
    was_positive = is_positive;
    squared_radius = max(squared_radius, rough_dot(to, to));
    from = to;
  }
  const Vec3<Lanes> away = centre - Vec3<Lanes>{reference.x, reference.y, reference.z};
  return (turns_left | turns_right) & once & ~twice &
         bits((squared_radius < kMostSquaredRadius) & (rough_dot(away, away) > 1.1 * squared_radius));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
