// An arc of a line as a geodesic. It is computed from the same end whichever way the line runs, so a border
// has the same places for both its neighbours.
#pragma once

#include "kernels/ellipsoid/geodesic.h"
#include "kernels/math/fixed_angle.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Pipelines add up lengths as angles. On an ellipsoid, those are angles of the equator.
template <class T>
GEOARC_INLINE Dd<T> in_degrees(const T& radii) {
  return normalized(widen(radii) * broadcast<T>(degrees_per_radian()));
}

GEOARC_INLINE FixedAngle to_fixed_length(double radii) { return to_fixed(in_degrees(radii)); }

// Arguments called `arc` are those of `line`. Lengths, fractions and azimuths go the line's own way.
template <class T>
struct GeodesicArc {
  MaskOf<T> is_reversed;
  Geodesic<T> line;

  // The way, if one is given, is that which an arc with the same ends has found.
  template <class... Way>
  GEOARC_INLINE GeodesicArc(const Spheroid& body, const Position<T>& start, const Position<T>& end,
                            const Way&... way)
      : is_reversed(runs_backwards(start, end)),
        line(body, select(is_reversed, end, start), select(is_reversed, start, end), way...) {}

  GEOARC_INLINE T length() const { return line.way().length; }
  GEOARC_INLINE T sense() const { return select(is_reversed, T(-1.0), T(1.0)); }

  GEOARC_INLINE T length_to(const T& arc) const {
    const T own = select(arc == line.way().arc, length(), min(max(line.length_to(arc), T(0.0)), length()));
    return select(is_reversed, length() - own, own);
  }
  GEOARC_INLINE T fraction_of(const T& along) const { return select(along > 0.0, along / length(), T(0.0)); }

  GEOARC_INLINE T arc_at(const T& fraction) const {
    return line.arc_at(select(is_reversed, 1.0 - fraction, fraction));
  }
  GEOARC_INLINE Position<T> position_at(const T& fraction) const { return line.position(arc_at(fraction)); }

  // Of a point on it, or beside it.
  GEOARC_KERNEL T arc_of(const Position<T>& point) const {
    return select(coincide(point, line.from()), T(0.0),
                  select(coincide(point, line.to()), line.way().arc, line.clamped(line.passing(point).arc)));
  }

  // Of any length.
  GEOARC_INLINE PlainSinCos<T> azimuth(const T& arc) const {
    const PlainSinCos<T> own = line.azimuth(arc);
    return {own.sin * sense(), own.cos * sense()};
  }

  // The same for a place with these coordinates. At a pole, their longitude says where north is.
  GEOARC_KERNEL PlainSinCos<T> azimuth(const T& arc, const Position<T>& at) const {
    const PlainSinCos<T> usual = azimuth(arc);
    const MaskOf<T> is_pole = abs(at.lat.hi) == 90.0;
    if (bits(is_pole) == 0) return usual;
    const Vec3<T> heading = line.place(arc).heading * sense();
    const PlainSinCos<T> turn = angle_between<T>(plain_sin_cos(at.lon), {heading.y, heading.x});
    return {select(is_pole, turn.sin, usual.sin),
            select(is_pole, select(at.lat.hi > 0.0, -turn.cos, turn.cos), usual.cos)};
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
