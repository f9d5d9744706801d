// How finely an arc must be divided for a flat map to draw it within a tolerance.
//
// A path that is straight in longitude and latitude, with steps dlon and dlat, has the speed v and the
// sideways acceleration a, where v^2 = dlat^2 + (cos(lat) dlon)^2 and
// a <= |sin(lat) dlon| sqrt(4 dlat^2 + (cos(lat) dlon)^2). Its offset y from the great circle through its
// ends obeys |y'' + v^2 y| <= a, so |y| <= (a / 8) / (1 - v^2 / 9).
#pragma once

#include "kernels/contact/meeting.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

GEOARC_INLINE bool is_pole(const Position<double>& p) { return abs(p.lat.hi) == 90; }

// A quick test that passes most short arcs, and all along a meridian or the equator.
GEOARC_INLINE bool is_drawn_well(const Ends& arc, double tolerance_rad) {
  const double radians = radians_per_degree().hi;
  const double east = abs(wrap_degrees(arc.end.lon.hi - arc.start.lon.hi)) * radians;
  const double north = (arc.end.lat.hi - arc.start.lat.hi) * radians;
  const double from = abs(arc.start.lat.hi);
  const double to = abs(arc.end.lat.hi);
  const double sine = min(max(from, to) * radians, 1.0);
  const double lowest = arc.start.lat.hi * arc.end.lat.hi < 0 ? 0.0 : min(from, to);
  const double across = min((90 - lowest) * radians, 1.0) * east;
  const double bend = sine * east * sqrt(4 * north * north + across * across);
  if (bend == 0 || is_pole(arc.start) || is_pole(arc.end)) return true;
  return east <= 1 && bend <= 8 * tolerance_rad * (1 - (north * north + across * across) / 9);
}

// A stretch of an arc that is divided evenly. Angles run from the arc's lower end, whichever is its start.
struct EvenSteps {
  Vec3<double> start, forward;
  double from_deg, to_deg, arc_deg;
  std::uint32_t steps;
  std::uint32_t added;  // One vertex after each step, but none at the arc's end.
  bool reversed;
  std::int8_t pole;  // +1 or -1 if the one vertex added is that pole.
};

// Uses no libm, so every back end takes the same steps.
class Course {
 public:
  // Calls take(lane, Course) for these lanes, whose arcs ends_of(lane) must not be is_drawn_well().
  template <class EndsOf, class Take>
  static GEOARC_INLINE void for_lanes(unsigned lanes, const EndsOf& ends_of, const Take& take) {
    Ends rising[kLanes];
    unsigned reversed = 0;
    for (int i = 0; i < kLanes; ++i) {
      const Ends ends = ends_of((lanes >> i & 1U) != 0 ? i : lowest_bit(lanes));
      const bool falls = is_falling(ends);
      rising[i] = falls ? Ends{ends.end, ends.start} : ends;
      reversed |= bits(falls) << i;
    }
    const auto in_lanes = [&](Position<double> Ends::*end) {
      return Position<Lanes>{gather_dd<Lanes>([&](int i) { return &(rising[i].*end).lon; }),
                             gather_dd<Lanes>([&](int i) { return &(rising[i].*end).lat; })};
    };
    const Arc<Lanes> arc = arc_between(in_lanes(&Ends::start), in_lanes(&Ends::end));
    const Vec3<Dd<Lanes>> normal = arc.normal * (widen(Lanes(1.0)) / arc.sin);
    const Lanes arc_deg = atan2_degrees(arc.sin, dot(arc.start, arc.end)).hi;
    const Vec3<Lanes> start = rounded(arc.start);
    const Vec3<Lanes> forward = rounded(cross(normal, arc.start));
    const Lanes axis_gap = abs(rounded(normal.z));
    for (; lanes != 0; lanes &= lanes - 1) {
      const int i = lowest_bit(lanes);
      const double degrees = lane(arc_deg, i);
      take(i,
           Course({lane(start, i), lane(forward, i), 0, degrees, degrees, 1, 0, (reversed >> i & 1U) != 0, 0},
                  lane(axis_gap, i)));
    }
  }

  // Calls visit(EvenSteps) for each stretch in turn: some 20 for a long arc, and under 1,000 near a pole.
  template <class Visit>
  GEOARC_INLINE void divide(double tolerance_rad, const Visit& visit) const {
    if (!(whole_.arc_deg > kLeastSpanDeg)) return;
    EvenSteps piece = whole_;
    Height from = height_at(0);
    if (axis_gap_ < kThroughPoleRad && from.climb * height_at(whole_.arc_deg).climb < 0) {
      piece.pole = from.climb > 0 ? 1 : -1;
      piece.to_deg = atan2_degrees(widen(abs(from.climb)), widen(piece.pole * from.z)).hi;
      piece.added = 1;
      return visit(piece);
    }
    for (double span = whole_.arc_deg; piece.from_deg < whole_.arc_deg; piece.from_deg = piece.to_deg) {
      // The bound is tight for stretches that are short beside their distance from the axis.
      const double tight_deg = sqrt(radius_squared(from.climb)) * degrees_per_radian().hi / 8;
      Height to{};
      double steps = 0;
      for (span = min(2 * span, whole_.arc_deg - piece.from_deg);; span /= 2) {
        // Rounding must leave no sliver at the end, whose direction would be noise.
        piece.to_deg = 1.25 * span < whole_.arc_deg - piece.from_deg ? piece.from_deg + span : whole_.arc_deg;
        to = height_at(piece.to_deg);
        steps = span < kLeastSpanDeg
                    ? 0
                    : (piece.to_deg - piece.from_deg) * steps_per_degree(from, to, tolerance_rad);
        if (steps < 1 || span <= tight_deg) break;
      }
      piece.steps = static_cast<std::uint32_t>(steps) + 1;
      piece.added = piece.steps - (piece.to_deg < whole_.arc_deg ? 0 : 1);
      if (piece.added > 0) visit(piece);
      from = to;
    }
  }

 private:
  // Both are a fiftieth of the least tolerance or less, and far above the rounding of plain doubles.
  static constexpr double kThroughPoleRad = 0x1p-40;
  static constexpr double kLeastSpanDeg = 0x1p-34;

  // The sine of the latitude, and its derivative along the arc.
  struct Height {
    double z, climb;
  };

  GEOARC_INLINE Course(const EvenSteps& whole, double axis_gap) : whole_(whole), axis_gap_(axis_gap) {}

  // Westward, where the latitudes are equal: 180 and -180 must not tell the two ways apart.
  static GEOARC_INLINE bool is_falling(const Ends& ends) {
    if (ends.end.lat.hi != ends.start.lat.hi) return ends.end.lat.hi < ends.start.lat.hi;
    const double from = wrap_degrees(ends.start.lon.hi);
    const double to = wrap_degrees(ends.end.lon.hi);
    const double step = wrap_degrees(to - from);
    return abs(step) == 180 ? to < from : step < 0;
  }

  GEOARC_INLINE Height height_at(double degrees) const {
    const double whole = round_even(degrees);
    const SinCos<double> base = sin_cos_of_whole(whole);
    const double x = (degrees - whole) * radians_per_degree().hi;
    const double x2 = x * x;
    const double small_sin = x * (1 - x2 * (1.0 / 6 - x2 * (1.0 / 120)));
    const double small_cos = 1 - x2 * (0.5 - x2 * (1.0 / 24 - x2 * (1.0 / 720)));
    const double sin = base.sin.hi * small_cos + base.cos.hi * small_sin;
    const double cos = base.cos.hi * small_cos - base.sin.hi * small_sin;
    return {whole_.start.z * cos + whole_.forward.z * sin, whole_.forward.z * cos - whole_.start.z * sin};
  }

  // Of the parallel.
  GEOARC_INLINE double radius_squared(double climb) const {
    return max(axis_gap_ * axis_gap_ + climb * climb, 0x1p-200);
  }

  // From the greatest rates of longitude and latitude between two places, by Clairaut's relation.
  // No step turns through more than a radian of longitude.
  GEOARC_INLINE double steps_per_degree(const Height& from, const Height& to, double tolerance_rad) const {
    const bool has_apex = from.climb * to.climb < 0;
    const double sine =
        has_apex ? sqrt(from.z * from.z + from.climb * from.climb) : max(abs(from.z), abs(to.z));
    const double least = radius_squared(has_apex ? 0.0 : min(abs(from.climb), abs(to.climb)));
    const double most = from.z * to.z < 0 ? 1.0 : radius_squared(max(abs(from.climb), abs(to.climb)));
    const double east = axis_gap_ / least;
    const double north2 = max(1 - axis_gap_ * axis_gap_ / most, 0.0);
    const double across2 = most * east * east;
    const double bend = sine * east * sqrt(4 * north2 + across2);
    return max(sqrt(bend / (8 * tolerance_rad) + (north2 + across2) / 9), east) * radians_per_degree().hi;
  }

  EvenSteps whole_;
  double axis_gap_;  // How near the great circle comes to the poles, as a sine.
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
