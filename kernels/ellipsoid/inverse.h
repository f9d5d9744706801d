// The shortest way between two points of an ellipsoid: the inverse problem of Karney's section 4. Newton's
// method finds the azimuth at which a geodesic reaches the other latitude at the right longitude. A bracket
// guards it, so it ends near the antipode too.
#pragma once

#include "kernels/ellipsoid/series.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Its length is within 20 nm on the Earth, and is the same both ways. Its azimuths are those of ends that are
// as far off. At a pole, north is as it is just short of the pole on the given meridian.
template <class T>
struct ShortestWay {
  PlainSinCos<T> from_lat;            // Reduced.
  PlainSinCos<T> departure, arrival;  // Azimuths.
  T arc, length;
};

// The problem in standard form: the start is south of the equator, the end is no further from the equator,
// and lies to the east. The longitude that is reached then grows with the azimuth.
template <class T>
class AzimuthSearch {
 public:
  GEOARC_INLINE AzimuthSearch(const Spheroid& body, const PlainSinCos<T>& from_lat,
                              const PlainSinCos<T>& to_lat, const Dd<T>& east_deg)
      : body_(body),
        from_(from_lat),
        to_(to_lat),
        east_deg_(east_deg),
        east_(plain_sin_cos(east_deg)),
        from_stretch_(body.stretch(from_lat.sin)),
        to_stretch_(body.stretch(to_lat.sin)),
        // The squared cosine of one latitude less that of the other, in the form that cancels least.
        widening_(select(from_.cos < -from_.sin, (to_.cos - from_.cos) * (to_.cos + from_.cos),
                         (from_.sin - to_.sin) * (from_.sin + to_.sin))) {}

  // Each lane stops by itself, so its answer does not depend on the others.
  GEOARC_INLINE ShortestWay<T> run() const {
    constexpr int kMostNewtonSteps = 30;
    constexpr int kMostSteps = kMostNewtonSteps + 70;
    // The equator is shortest only as far as its conjugate point.
    const T equator_arc = rounded(east_deg_) * (kPi / 180 / body_.polar_radius);
    const MaskOf<T> on_equator = (from_.sin == 0.0) & (equator_arc <= kPi);
    PlainSinCos<T> azimuth = first_guess();
    PlainSinCos<T> low{0x1p-200, 1.0};
    PlainSinCos<T> high{0x1p-200, -1.0};
    MaskOf<T> goes_on = !on_equator;
    T tolerance = 0x1p-51;
    for (int step = 0;; ++step) {
      const Trial trial = try_azimuth(azimuth);
      // On a prolate body, a meridian that has passed its conjugate point is a root, but not the shortest
      // way.
      const MaskOf<T> is_past = (trial.reduced_length < -0x1p-24) & (azimuth.sin == 0.0);
      goes_on = goes_on & ((abs(trial.miss) > tolerance) | is_past);
      if (bits(goes_on) == 0 || step == kMostSteps) return way_of(trial, azimuth, on_equator);
      tolerance = select(abs(trial.miss) < 0x1p-46, T(0x1p-46), tolerance);  // Rounding may allow no better.

      const MaskOf<T> overshoots = (trial.miss > 0.0) | is_past;
      low = {select(overshoots, low.sin, azimuth.sin), select(overshoots, low.cos, azimuth.cos)};
      high = {select(overshoots, azimuth.sin, high.sin), select(overshoots, azimuth.cos, high.cos)};
      // Equation 46 gives the slope. Where the ends are on one parallel's apex, it is equation 47.
      const T turn = -trial.miss * select(trial.north > 0.0, trial.north, T(1.0)) /
                     select(trial.north > 0.0, trial.reduced_length, -2.0 * from_stretch_ / from_.sin);
      const PlainSinCos<T> newton{fma(turn, azimuth.cos, azimuth.sin), fma(-turn, azimuth.sin, azimuth.cos)};
      const MaskOf<T> is_inside = (angle_between(low, newton).sin > 0.0) &
                                  (angle_between(newton, high).sin > 0.0) &
                                  (abs(turn) < (step < kMostNewtonSteps ? 2.0 : 0.0)) & !is_past;
      const PlainSinCos<T> next = unit_angle(select(is_inside, newton.sin, low.sin + high.sin),
                                             select(is_inside, newton.cos, low.cos + high.cos));
      azimuth = {select(goes_on, next.sin, azimuth.sin), select(goes_on, next.cos, azimuth.cos)};
    }
  }

 private:
  // The geodesic that leaves on some azimuth, up to where it first reaches the end's latitude northwards.
  struct Trial {
    GeodesicSpan<T> span;
    T east, north;  // Its heading there, times the cosine of the latitude.
    T miss;         // How far east of the end that is, in longitude.
    T reduced_length;
  };

  // The great circle on the auxiliary sphere, with the longitude stretched as it is on a short line
  // (equation 48). Antipodes are joined over the start's pole.
  GEOARC_INLINE PlainSinCos<T> first_guess() const {
    const T stretch = 1.0 / sqrt(fma(from_.cos * to_.cos, T(-body_.eccentricity2), T(1.0)));
    const T east_deg = rounded(east_deg_);
    const T more_deg = (stretch - 1.0) * east_deg;
    const T room_deg = (180.0 - east_deg) * 0.5;
    const PlainSinCos<T> east = plain_sin_cos(widen(east_deg + min(max(more_deg, -room_deg), room_deg)));
    const T versine = east.sin * east.sin / (1.0 + abs(east.cos));
    const MaskOf<T> is_far = east.cos < 0.0;
    const T turned = select(is_far, -from_.sin, from_.sin);
    const T north = fma(turned * to_.cos, versine, to_.sin * from_.cos - turned * to_.cos);
    const MaskOf<T> is_antipode = is_far & (east.sin == 0.0);
    return unit_angle(to_.cos * east.sin, select(is_antipode, T(-1.0), north));
  }

  GEOARC_INLINE Trial try_azimuth(const PlainSinCos<T>& azimuth) const {
    const T east = azimuth.sin * from_.cos;  // The same all along (Clairaut).
    // Due east on the equator counts as a little to the south.
    const T from_north =
        select((from_.sin == 0.0) & (azimuth.cos == 0.0), T(-0x1p-200), azimuth.cos * from_.cos);
    const T to_north = sqrt(max(fma(from_north, from_north, widening_), T(0.0)));
    const T apex2 =
        fma(from_north, from_north, from_.sin * from_.sin);  // The squared sine of its greatest latitude.
    const T scale = 1.0 / sqrt(apex2);
    const PlainSinCos<T> from{from_.sin * scale, from_north * scale};
    const PlainSinCos<T> to{to_.sin * scale, to_north * scale};
    const PlainSinCos<T> arc = angle_between(from, to);
    const GeodesicSpan<T> span{body_.epsilon(apex2), plain_atan2(max(arc.sin, T(0.0)), arc.cos), from, to};
    // The longitude gained on the sphere, by equation 12, and what that is more than is wanted.
    const PlainSinCos<T> gained{east * max(arc.sin, T(0.0)),
                                fma(east * east, from.sin * to.sin, from.cos * to.cos)};
    const PlainSinCos<T> more = angle_between(east_, gained);
    return {span, east, to_north, fma(-east, span.lag(body_), plain_atan2(more.sin, more.cos)),
            span.reduced_length(body_, from_stretch_, to_stretch_)};
  }

  // What is left of the miss is taken off the length.
  GEOARC_INLINE ShortestWay<T> way_of(const Trial& trial, const PlainSinCos<T>& azimuth,
                                      const MaskOf<T>& on_equator) const {
    const T equator = rounded(east_deg_ * broadcast<T>(radians_per_degree()));
    const auto or_due_east = [&](const PlainSinCos<T>& other) {
      return PlainSinCos<T>{select(on_equator, T(1.0), other.sin), select(on_equator, T(0.0), other.cos)};
    };
    const T length = max(fma(-trial.miss, trial.east, trial.span.length(body_)), T(0.0));
    const T arc = max(trial.span.arc - trial.miss * trial.east, T(0.0));
    return {from_, or_due_east(azimuth), or_due_east(unit_angle(trial.east, trial.north)),
            select(on_equator, equator * (1 / body_.polar_radius), arc), select(on_equator, equator, length)};
  }

  const Spheroid& body_;
  PlainSinCos<T> from_, to_;
  Dd<T> east_deg_;
  PlainSinCos<T> east_;
  T from_stretch_, to_stretch_, widening_;
};

// In [-180, 180], exactly.
template <class T>
GEOARC_INLINE Dd<T> step_east(const Position<T>& from, const Position<T>& to) {
  Dd<T> east = wrap_degrees(to.lon - from.lon);
  east.hi = select((abs(east.hi) == 180.0) & (east.hi * east.lo > 0.0), -east.hi, east.hi);
  return east;
}

// The lanes in which two positions are one point. It agrees with same_point() but for gaps of noise.
template <class T>
GEOARC_INLINE MaskOf<T> coincide(const Position<T>& a, const Position<T>& b) {
  return (a.lat.hi == b.lat.hi) & ((step_east(a, b).hi == 0.0) | (abs(a.lat.hi) == 90.0));
}

// Of two equally short ways, it takes that nearer to the start's pole, or else to the north.
template <class T>
GEOARC_OUTLINE ShortestWay<T> shortest_way(const Spheroid& body, const Position<T>& from,
                                           const Position<T>& to) {
  const MaskOf<T> is_reversed = abs(from.lat.hi) < abs(to.lat.hi);
  const Dd<T> east_deg = step_east(from, to);
  const Dd<T> first_deg = select(is_reversed, to.lat, from.lat);
  const Dd<T> second_deg = select(is_reversed, from.lat, to.lat);
  const MaskOf<T> is_mirrored = first_deg.hi >= 0.0;
  const PlainSinCos<T> first = body.reduced_latitude(-abs(first_deg));
  const PlainSinCos<T> second = body.reduced_latitude(select(is_mirrored, -second_deg, second_deg));
  const ShortestWay<T> way = AzimuthSearch<T>(body, first, second, abs(east_deg)).run();

  const MaskOf<T> is_one_point = coincide(from, to);
  const T eastwards = select(east_deg.hi < 0.0, T(-1.0), T(1.0));
  const T northwards = select(is_mirrored, T(-1.0), T(1.0));
  const auto restored = [&](const PlainSinCos<T>& forwards, const PlainSinCos<T>& backwards) {
    return PlainSinCos<T>{eastwards * select(is_reversed, backwards.sin, forwards.sin),
                          northwards * select(is_reversed, -backwards.cos, forwards.cos)};
  };
  return {
      {northwards * select(is_reversed, second.sin, first.sin), select(is_reversed, second.cos, first.cos)},
      restored(way.departure, way.arrival),
      restored(way.arrival, way.departure),
      select(is_one_point, T(0.0), way.arc),
      select(is_one_point, T(0.0), way.length)};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
