// The least distance between two arcs, and where it is on each.
#pragma once

#include "kernels/near/in_range.h"
#include "kernels/sphere/foot.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <class T>
struct ArcPlace {
  T fraction;
  Position<T> at;
};

template <class T>
struct ArcApproach {
  T distance_m;
  ArcPlace<T> a, b;
  T side;  // Of A's place, as Foot::side() has it for B's arc.

  // In these lanes, takes the other if that is nearer, or as near and earlier along A and then along B.
  GEOARC_INLINE void consider(const MaskOf<T>& lanes, const ArcApproach& other) {
    const MaskOf<T> is_earlier = (other.a.fraction < a.fraction) |
                                 ((other.a.fraction == a.fraction) & (other.b.fraction < b.fraction));
    const MaskOf<T> wins =
        lanes & ((other.distance_m < distance_m) | ((other.distance_m == distance_m) & is_earlier));
    *this = {select(wins, other.distance_m, distance_m),
             {select(wins, other.a.fraction, a.fraction), select(wins, other.a.at, a.at)},
             {select(wins, other.b.fraction, b.fraction), select(wins, other.b.at, b.at)},
             select(wins, other.side, side)};
  }
};

// Distances to an arc are measured from its western end, so that both ways along a shared border tie to the
// last bit. These are the lanes in which that is its end.
template <class T>
GEOARC_INLINE MaskOf<T> runs_west(const ArcEnds<T>& arc) {
  const T east = (arc.end.lon.hi - arc.start.lon.hi) + (arc.end.lon.lo - arc.start.lon.lo);
  const T north = (arc.end.lat.hi - arc.start.lat.hi) + (arc.end.lat.lo - arc.start.lat.lo);
  return (east < 0.0) | ((east == 0.0) & (north < 0.0));
}

template <class T>
GEOARC_KERNEL Foot<T> foot_from_west(const Position<T>& point, const ArcEnds<T>& arc) {
  const MaskOf<T> is_reversed = runs_west(arc);
  return {point, select(is_reversed, arc.end, arc.start), select(is_reversed, arc.start, arc.end)};
}

// From a point, as A, to an arc. The distance is right to 1 ulp.
template <class T>
GEOARC_OUTLINE ArcApproach<T> point_approach(const Position<T>& point, const ArcEnds<T>& arc,
                                             double radius_m) {
  const Foot<T> foot = foot_from_west(point, arc);
  T fraction = select(foot.at_end(), T(1.0), T(0.0));
  const MaskOf<T> is_inside = !(foot.at_start() | foot.at_end());
  if (bits(is_inside) != 0) {
    const Dd<T> length = degrees_between(arc.start, arc.end);
    fraction = select(is_inside, min(rounded(foot.degrees_along(length) / length), T(1.0)), fraction);
  }
  const MaskOf<T> is_reversed = runs_west(arc);
  return {metres(foot.degrees(), radius_m),
          {0.0, point},
          {select(is_reversed, 1.0 - fraction, fraction), foot.position()},
          select(is_reversed, -foot.side(), foot.side())};
}

// Where two arcs cross inside both, in the lanes of `crosses`.
template <class T>
GEOARC_OUTLINE ArcApproach<T> crossing_approach(const ArcEnds<T>& a_ends, const ArcEnds<T>& b_ends,
                                                MaskOf<T>& crosses) {
  const Arc<T> a = arc_between(a_ends.start, a_ends.end);
  const Arc<T> b = arc_between(b_ends.start, b_ends.end);
  const Straddle<T> straddle(a, b);
  crosses = straddle.crosses();
  if (bits(crosses) == 0) return {};
  const Vec3<Dd<T>> point = crossing_of(a, b, straddle.a_start);
  const Position<T> at = position_of(point);
  const auto place = [&](const Arc<T>& arc, const Offset<T>& start) {
    const Dd<T> length = atan2_degrees(arc.sin, dot(arc.start, arc.end));
    return ArcPlace<T>{min(rounded(degrees_to_crossing(arc, start, point) / length), T(1.0)), at};
  };
  return {0.0, place(a, straddle.a_start), place(b, straddle.b_start), 0.0};
}

// Without times, for A's places between two fractions. Two arcs are nearest where they cross, or at an end of
// one. The distance is right to 1 ulp, or infinite if no such place lies between the fractions.
template <class T>
GEOARC_KERNEL ArcApproach<T> exact_approach(const ArcEnds<T>& a, const ArcEnds<T>& b, const T& from,
                                            const T& to, double radius_m) {
  const auto has_two_ends = [](const ArcEnds<T>& arc) {
    return (arc.start.lon.hi != arc.end.lon.hi) | (arc.start.lat.hi != arc.end.lat.hi) |
           (arc.start.lon.lo != arc.end.lon.lo) | (arc.start.lat.lo != arc.end.lat.lo);
  };
  ArcApproach<T> least = point_approach(a.start, b, radius_m);
  least.distance_m = select(from == 0.0, least.distance_m, T(HUGE_VAL));
  const MaskOf<T> a_moves = has_two_ends(a);
  if (bits(a_moves) == 0) return least;
  const auto consider = [&](const MaskOf<T>& lanes, const ArcApproach<T>& other) {
    least.consider(lanes & a_moves & (other.a.fraction >= from) & (other.a.fraction <= to), other);
  };

  ArcApproach<T> from_end = point_approach(a.end, b, radius_m);
  from_end.a.fraction = 1.0;
  consider(a_moves, from_end);
  for (int end = 0; end < 2; ++end) {
    const ArcApproach<T> back = point_approach(end == 0 ? b.start : b.end, a, radius_m);
    consider((back.b.fraction > 0.0) & (back.b.fraction < 1.0),
             {back.distance_m, back.b, {static_cast<double>(end), back.a.at}, T(HUGE_VAL)});
  }
  MaskOf<T> crosses;
  const ArcApproach<T> crossing = crossing_approach(a, b, crosses);
  consider(crosses, crossing);
  const MaskOf<T> lacks_side = least.side == HUGE_VAL;
  if (bits(lacks_side) != 0) {
    const T side = select(least.distance_m > 0.0, point_approach(least.a.at, b, radius_m).side, T(0.0));
    least.side = select(lacks_side, side, least.side);
  }
  return least;
}

// With times, at the fractions that a RangeSweep found. The distance is that between the two positions, or 0
// if rounding may be all that parts them.
template <class T>
GEOARC_KERNEL ArcApproach<T> steady_approach(const ArcEnds<T>& a, const ArcEnds<T>& b, const T& a_at, T b_at,
                                             double radius_m, bool wants_side) {
  const Position<T> of_a = position_along(a, a_at);
  T side = 0.0;
  if (wants_side || bits(b_at == kAtFoot) != 0) {
    const Vec3<T> point = plain_vector(of_a);
    const SteadyArc<T> arc(b);
    b_at = select(b_at == kAtFoot, min(max(arc.angle_to(point) / arc.angle, T(0.0)), T(1.0)), b_at);
    const T left = select(arc.angle > 0.0, dot(point, arc.normal), T(0.0));
    side = select(left > kSteadyNoise, T(1.0), select(left < -kSteadyNoise, T(-1.0), T(0.0)));
  }
  const Position<T> of_b = position_along(b, b_at);
  const T distance_m = metres(degrees_between(of_a, of_b), radius_m);
  return {select(distance_m > kSteadyNoise * radius_m, distance_m, T(0.0)), {a_at, of_a}, {b_at, of_b}, side};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
