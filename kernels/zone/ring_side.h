// Which side of a ring is enclosed. Every verb asks here, and docs/zones.md has the rule.
//
// Sums over a ring's edges give its winding number round one fixed point of the sphere, the reference point.
// The ring encloses that point if the number is odd, and crossings from there settle every other point. The
// sums are whole numbers, so their order does not matter, and reversing a ring only changes their sign.
#pragma once

#include "kernels/contact/meeting.h"
#include "kernels/zone/cube_grid.h"
#include "kernels/zone/perturbation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Near 66 W, 17 S. It is the first cell corner of every CubeGrid, and no double equals its longitude.
struct ReferencePoint {
  Vec3<double> vector = cube_point(0, -1, -1);
  Dd<double> lon = position_of(widen_vector(vector)).lon;
};

// Areas are in units that make the whole sphere 360. They are summed as FixedAngle, in two's complement.
inline constexpr double kSphereArea = 360;

GEOARC_INLINE FixedAngle to_signed_fixed(const Dd<double>& area) {
  const FixedAngle size = to_fixed(abs(area));
  return area.hi < 0 ? -size : size;
}

GEOARC_INLINE Dd<double> from_signed_fixed(FixedAngle area) {
  return area >> 127 != 0 ? -to_degrees(-area) : to_degrees(area);
}

// The signed area of the triangle between an edge and an apex (Van Oosterom and Strackee), to 2^-65 of
// itself. A ring's triangles add up to the area on its left, less one sphere for each time that it winds
// round the apex's antipode. The reversed edge gives exactly the negative.
template <class T>
GEOARC_INLINE Dd<T> fan_area(const Position<T>& from, const Position<T>& to, const Vec3<Dd<T>>& apex) {
  const MaskOf<T> is_reversed =
      (to.lat.hi < from.lat.hi) | ((to.lat.hi == from.lat.hi) & (to.lon.hi < from.lon.hi));
  const Arc<T> edge = arc_between(select(is_reversed, to, from), select(is_reversed, from, to));
  const Dd<T> area =
      atan2_degrees(dot(apex, edge.normal), norm(apex) * (widen(T(1.0)) + dot(edge.start, edge.end)) +
                                                dot(apex, edge.start + edge.end));
  return select(is_reversed, -area, area);
}

// An edge's share of RingSums::fan.
template <class T>
GEOARC_INLINE Dd<T> reference_fan_area(const Position<T>& from, const Position<T>& to,
                                       const ReferencePoint& reference) {
  const Vec3<double>& at = reference.vector;
  return fan_area(from, to, {widen(T(-at.x)), widen(T(-at.y)), widen(T(-at.z))});
}

// What a flat map shows of some edges, with their longitudes as written. Two counts share one word, so that
// one prefix sum adds up both.
struct FlatCounts {
  std::uint64_t both = 0;

  // Of the meridian between the reference point and the map's top: westward ones less eastward ones.
  GEOARC_INLINE int crossings() const { return static_cast<std::int32_t>(both >> 32); }
  // Whether a step is over 180 degrees of longitude, other than to, from or along a pole.
  GEOARC_INLINE bool has_long_step() const { return static_cast<std::uint32_t>(both) != 0; }
};

GEOARC_OUTLINE bool has_on_left(const Ends& edge, const Vec3<double>& point) {
  return is_left_once_turned(exact_arc(edge), widen_vector(point), kPerturbationRad);
}

// Which of the reference meridian's copies, 360 degrees apart, is the next to the west of a longitude.
GEOARC_INLINE int turns_east_of(const Dd<double>& lon, const ReferencePoint& reference) {
  const double nearest = round_even((lon.hi - reference.lon.hi) * (1.0 / 360));
  return static_cast<int>(nearest) - ((lon - widen(360 * nearest) - reference.lon).hi < 0 ? 1 : 0);
}

// A step of over 180 degrees counts as its arc, which takes the short way, and whole turns along the pole.
GEOARC_INLINE FlatCounts flat_counts(const Ends& edge, const ReferencePoint& reference) {
  constexpr double kAtPoleDeg = 90 - 1e-6;  // Files often stop a rounding short of the pole.
  const double step = (edge.end.lon - edge.start.lon).hi;
  const double south = min(edge.start.lat.hi, edge.end.lat.hi);
  const double north = max(edge.start.lat.hi, edge.end.lat.hi);
  const int turns = abs(step) > 180 ? static_cast<int>(round_even(step / 360)) : 0;
  const int of_arc =
      turns_east_of(edge.end.lon, reference) - turns_east_of(edge.start.lon, reference) - turns;
  const bool arc_passes_north = of_arc != 0 && north >= -kAtPoleDeg &&
                                (south > kAtPoleDeg || has_on_left(edge, reference.vector) == (of_arc < 0));
  const int eastward = (arc_passes_north ? of_arc : 0) + (south + north > 0 ? turns : 0);
  const bool is_long_step = turns != 0 && max(north, -south) <= kAtPoleDeg;
  return {std::uint64_t{static_cast<std::uint32_t>(-eastward)} << 32 | (is_long_step ? 1U : 0U)};
}

// Over all of a ring's edges, and the step from its last vertex back to its first. That step has no length,
// but a flat map may show it, as from 180 to -180.
struct RingSums {
  FixedAngle fan = 0;  // Of reference_fan_area(). The side depends on it only if there is a long step.
  FlatCounts flat;
  bool is_inverted = false;

  // Without a long step, as the flat map shows. Else whatever brings signed_area() within a hemisphere of 0.
  // Of two hemispheres, equal to 1e-12 of these units, a ring encloses the one without the reference point.
  GEOARC_INLINE int winding_number() const {
    if (!flat.has_long_step()) return flat.crossings();
    const Dd<double> area = from_signed_fixed(fan);
    const double spheres = round_even(area.hi / kSphereArea);
    const double rest = (area - widen(kSphereArea * spheres)).hi;
    const bool is_tie = abs(rest) > kSphereArea / 2 - 1e-12;
    const auto nearest = static_cast<int>(spheres);
    return -(is_tie && nearest % 2 != 0 ? nearest + (rest > 0 ? 1 : -1) : nearest);
  }

  GEOARC_INLINE bool encloses_reference() const { return (winding_number() % 2 != 0) != is_inverted; }

  // The integral of the winding number over the sphere. For a ring that does not overlap itself, that is
  // the area that it encloses before any inversion, positive if it lies on the left. A fan from another apex
  // differs by whole spheres, so one from a vertex of the ring gives the same area with more digits.
  GEOARC_INLINE FixedAngle signed_area() const {
    return fan + static_cast<FixedAngle>(winding_number()) * to_fixed({kSphereArea, 0});
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
