// Where one short geodesic is in range of another. Over a few kilometres the distance between them is convex
// in their two fractions, unless they are a quarter of the globe apart, where it is concave. So a trapezoid
// of the time band has one interval, which Newton's method finds from the slopes that each inverse problem
// gives.
#pragma once

#include "kernels/ellipsoid/geodesic_arc.h"
#include "kernels/near/approach.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The way between a place of A and one of B. Distances are in equatorial radii.
template <class T>
struct Sight {
  T distance;
  T a_ahead, b_ahead;  // The cosine of the angle from each arc's heading to the other place.
  T left;              // The sine of that at B, which is positive if A is on its left.
};

template <class T>
GEOARC_OUTLINE Sight<T> sight_between(const GeodesicArc<T>& a, const T& a_arc, const Position<T>& of_a,
                                      const GeodesicArc<T>& b, const T& b_arc, const Position<T>& of_b) {
  const ShortestWay<T> way = shortest_way(a.line.body(), of_a, of_b);
  const auto turn = [](const PlainSinCos<T>& heading, const PlainSinCos<T>& towards) {
    return angle_between(unit_angle(heading.sin, heading.cos), towards);
  };
  const PlainSinCos<T> at_b = turn(b.azimuth(b_arc, of_b), way.arrival);
  return {way.length, turn(a.azimuth(a_arc, of_a), way.departure).cos, -at_b.cos, at_b.sin};
}

// As RangeSweep, with a rank that is the distance less 2. It has an interval for each trapezoid.
template <class T, class Found>
class GeodesicSweep {
 public:
  GEOARC_INLINE GeodesicSweep(const GeodesicArc<T>& a, const GeodesicArc<T>& b, double range,
                              const Found& found)
      : a_(a), b_(b), range_(range), found_(found) {}

  GEOARC_KERNEL void add(MaskOf<T> lanes, const Trapezoid<T>& trapezoid) const {
    if (bits(lanes) == 0) return;
    const Nearest first = nearest(lanes, trapezoid, T(0.0), (trapezoid.low.from + trapezoid.high.from) * 0.5);
    const MaskOf<T> moves =
        lanes & (a_.length() * trapezoid.a.change() +
                     b_.length() * (abs(trapezoid.low.change()) + abs(trapezoid.high.change())) >
                 0.0);
    Nearest last = first;
    last.parameter = 1.0;
    last.a_at = trapezoid.a.to;
    if (bits(moves) != 0) last.take(moves, nearest(moves, trapezoid, T(1.0), first.b_at));
    const Nearest least = least_between(moves, trapezoid, first, last);
    lanes = lanes & (least.distance <= range_ + kSteadyNoise);
    if (bits(lanes) == 0) return;
    const T from = approach(lanes, trapezoid, first, least.parameter, range_).a_at;
    const T to = approach(lanes, trapezoid, last, least.parameter, range_).a_at;
    found_(bits(lanes), {from, to, least.distance - 2.0, least.a_at, least.b_at, least.a_at, least.b_at});
  }

  GEOARC_INLINE void finish() const {}

 private:
  // The place of B that is nearest to A's, of those that count at one parameter.
  struct Nearest {
    T parameter, a_at, b_at;
    T distance, slope;  // The slope is by the parameter.

    GEOARC_INLINE void take(const MaskOf<T>& lanes, const Nearest& other) {
      *this = {select(lanes, other.parameter, parameter), select(lanes, other.a_at, a_at),
               select(lanes, other.b_at, b_at), select(lanes, other.distance, distance),
               select(lanes, other.slope, slope)};
    }
  };

  static constexpr int kMostSteps = 60;

  // Each step goes to where the foot would be on a sphere.
  GEOARC_OUTLINE Nearest nearest(MaskOf<T> lanes, const Trapezoid<T>& trapezoid, const T& parameter,
                                 const T& guess) const {
    const T low = trapezoid.low.at(parameter);
    const T high = trapezoid.high.at(parameter);
    const T a_at = trapezoid.a.at(parameter);
    const T a_arc = a_.arc_at(a_at);
    const Position<T> of_a = a_.line.position(a_arc);
    T b_at = select(b_.length() > 0.0, min(max(guess, low), high), low);
    Nearest found{parameter, a_at, b_at, HUGE_VAL, 0.0};
    for (int step = 0; step < 8 && bits(lanes) != 0; ++step) {
      const T b_arc = b_.arc_at(b_at);
      const Sight<T> sight = sight_between(a_, a_arc, of_a, b_, b_arc, b_.line.position(b_arc));
      const T b_change = select(sight.b_ahead > 0.0, trapezoid.high.change(), trapezoid.low.change());
      const T slope =
          -fma(sight.a_ahead * a_.length(), trapezoid.a.change(), sight.b_ahead * b_.length() * b_change);
      found.take(lanes & (sight.distance < found.distance + kSteadyNoise),
                 {parameter, a_at, b_at, sight.distance, slope});
      const PlainSinCos<T> angle = plain_sin_cos(sight.distance);
      const T next =
          min(max(b_at + plain_atan2(abs(angle.sin) * sight.b_ahead, angle.cos) / b_.length(), low), high);
      // An end of the arc is worth even a step of noise, since it has exact coordinates.
      lanes = lanes & (b_.length() > 0.0) &
              ((abs(next - b_at) * b_.length() > kGeodesicNoise / 2) |
               ((next != b_at) & (next * (1.0 - next) == 0.0)));
      b_at = select(lanes, next, b_at);
    }
    return found;
  }

  // Of equal distances, the earliest. The slope of the squared distance is nearly straight, even through a
  // crossing, so the secant method suits it.
  GEOARC_OUTLINE Nearest least_between(MaskOf<T> lanes, const Trapezoid<T>& trapezoid, const Nearest& first,
                                       const Nearest& last) const {
    Nearest least = first;
    least.take(lanes & (last.distance < first.distance - kGeodesicNoise), last);
    const MaskOf<T> falls = lanes & (first.slope < -kGeodesicNoise) & (first.distance > kGeodesicNoise);
    lanes = falls & (last.slope > kGeodesicNoise) & (last.distance > kGeodesicNoise);
    Nearest earlier = first;
    Nearest latest = last;
    T low = 0.0;
    T high = 1.0;
    for (int step = 0; step < kMostSteps && bits(lanes) != 0; ++step) {
      const T pull = latest.distance * latest.slope;
      const T secant = latest.parameter - pull * (latest.parameter - earlier.parameter) /
                                              (pull - earlier.distance * earlier.slope);
      const T next = select((secant > low) & (secant < high), secant, (low + high) * 0.5);
      const Nearest here = nearest(lanes, trapezoid, next, latest.b_at);
      earlier.take(lanes, latest);
      latest.take(lanes, here);
      least.take(lanes & (here.distance < least.distance + kGeodesicNoise), here);
      low = select(lanes & (here.slope < 0.0), next, low);
      high = select(lanes & (here.slope >= 0.0), next, high);
      lanes = lanes & (here.distance > kGeodesicNoise) &
              (abs(here.slope) * (high - low) > kGeodesicNoise / 4) &
              (abs(next - earlier.parameter) * (a_.length() + b_.length()) > kGeodesicNoise / 4);
    }
    // Arcs that coincide are 0 apart from where they join.
    const MaskOf<T> meets = falls & (least.distance <= kGeodesicNoise);
    if (bits(meets) != 0) least.take(meets, approach(meets, trapezoid, first, least.parameter, 0));
    return least;
  }

  // From one end of the trapezoid to the first place within a distance, which `inside` is.
  GEOARC_OUTLINE Nearest approach(MaskOf<T> lanes, const Trapezoid<T>& trapezoid, Nearest here, T inside,
                                  double distance) const {
    T outside = here.parameter;
    lanes = lanes & (here.distance > distance + kSteadyNoise);
    for (int step = 0; step < kMostSteps && bits(lanes) != 0; ++step) {
      const T newton = here.parameter - (here.distance - distance) / here.slope;
      const MaskOf<T> is_too_far = (newton - inside) * (inside - outside) >= 0.0;
      const T next = select((newton - outside) * (inside - newton) > 0.0, newton,
                            select(is_too_far & (here.parameter == outside) & (T(step) == 0.0), inside,
                                   (outside + inside) * 0.5));
      here.take(lanes, nearest(lanes, trapezoid, next, here.b_at));
      const T excess = here.distance - distance;
      outside = select(lanes & (excess > 0.0), next, outside);
      inside = select(lanes & (excess <= 0.0), next, inside);
      lanes = lanes & (abs(excess) > kGeodesicNoise) &
              (abs(inside - outside) * (a_.length() + b_.length()) > kGeodesicNoise);
    }
    return here;
  }

  const GeodesicArc<T>&a_, &b_;
  double range_;
  const Found& found_;
};

// As steady_approach(), at the fractions that a GeodesicSweep found.
template <class T>
GEOARC_OUTLINE ArcApproach<T> geodesic_approach(const Sphere& sphere, const ArcEnds<T>& a_ends,
                                                const ArcEnds<T>& b_ends, const T& a_at, const T& b_at) {
  const Spheroid body(sphere.flattening);
  const GeodesicArc<T> a(body, a_ends.start, a_ends.end);
  const GeodesicArc<T> b(body, b_ends.start, b_ends.end);
  const T a_arc = a.arc_at(a_at);
  const T b_arc = b.arc_at(b_at);
  const Position<T> of_a = a.line.position(a_arc);
  const Position<T> of_b = b.line.position(b_arc);
  const Sight<T> sight = sight_between(a, a_arc, of_a, b, b_arc, of_b);
  const T left = select(b.length() > 0.0, sight.left * plain_sin_cos(sight.distance).sin, T(0.0));
  return {select(sight.distance > kSteadyNoise, sight.distance * sphere.radius_m, T(0.0)),
          {a_at, of_a},
          {b_at, of_b},
          select(left > kSteadyNoise, T(1.0), select(left < -kSteadyNoise, T(-1.0), T(0.0)))};
}

template <class T>
GEOARC_OUTLINE Position<T> geodesic_position_along(double flattening, const ArcEnds<T>& ends,
                                                   const T& fraction) {
  const Spheroid body(flattening);
  return GeodesicArc<T>(body, ends.start, ends.end).position_at(fraction);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
