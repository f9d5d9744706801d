// Which arcs are refused on an ellipsoid, beyond those that a sphere refuses.
#pragma once

#include "kernels/ellipsoid/inverse.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A quick test, which is loose enough for either unit.
GEOARC_INLINE bool may_have_two_geodesics(const LonLat& from, const LonLat& to) {
  return abs(to.lon - from.lon) > 3;
}

// As bits, the lanes in which two geodesics are equally short. That takes nearly antipodal ends: at opposite
// latitudes on an oblate body, and on opposite meridians on a prolate one, each to within kAntipodalGapDeg.
// Two that stay within 64 m of each other on the Earth count as one.
template <class T>
GEOARC_INLINE unsigned has_two_geodesics(double flattening, const Position<T>& from, const Position<T>& to) {
  constexpr double kLeastTurn = 5e-6;
  constexpr double kReachDeg = 180 * kMaxFlattening * 1.1;
  const bool is_oblate = flattening > 0;
  const unsigned suspects =
      bits(abs(rounded(from.lat + to.lat)) <= (is_oblate ? kAntipodalGapDeg : kReachDeg)) &
      bits(abs(step_east(from, to).hi) >= 180 - (is_oblate ? kReachDeg : kAntipodalGapDeg));
  if (suspects == 0) return 0;
  const ShortestWay<T> way = shortest_way(Spheroid(flattening), from, to);
  return suspects & bits(is_oblate ? way.departure.cos * way.arrival.cos < -kLeastTurn * kLeastTurn
                                   : abs(way.departure.sin) * way.from_lat.cos > kLeastTurn);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
