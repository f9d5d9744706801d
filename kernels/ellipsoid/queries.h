// The questions of geoarc/arc.h on an ellipsoid.
#pragma once

#include "kernels/ellipsoid/crossing.h"
#include "kernels/ellipsoid/foot.h"
#include "kernels/ellipsoid/validity.h"
#include "kernels/sphere/queries.h"

namespace geoarc {

inline namespace GEOARC_TARGET {

template <class T, class Query>
GEOARC_INLINE unsigned has_no_path(const OnEllipsoid<Query>& query, const Position<T>* ends) {
  return has_two_geodesics(query.sphere.flattening, ends[0], ends[1]);
}

// NaN for ends that coincide.
template <class T>
GEOARC_OUTLINE T geodesic_azimuth(const Sphere& sphere, const Position<T>& from, const Position<T>& to,
                                  bool on_arrival) {
  const ShortestWay<T> way = shortest_way(Spheroid(sphere.flattening), from, to);
  return select(coincide(from, to), T(NAN),
                azimuth_in(sphere.unit, on_arrival ? way.arrival : way.departure));
}

template <class T>
GEOARC_INLINE T metres_to_geodesic(const Sphere& sphere, const Position<T>* at) {
  const Spheroid body(sphere.flattening);
  const T distance = foot_on(Geodesic<T>(body, at[0], at[1]), at[2]).distance;
  return select(distance > kGeodesicNoise, distance * sphere.radius_m, T(0.0));
}

template <class T>
GEOARC_INLINE void answer(const OnEllipsoid<DistanceQuery>& query, const Position<T>* at, int count,
                          double* out) {
  store_lanes(shortest_way(Spheroid(query.sphere.flattening), at[0], at[1]).length * query.sphere.radius_m,
              count, out);
}

template <class T>
GEOARC_INLINE void answer(const OnEllipsoid<AzimuthQuery>& query, const Position<T>* at, int count,
                          double* out) {
  store_lanes(geodesic_azimuth(query.sphere, at[0], at[1], query.on_arrival), count, out);
}

template <class T>
GEOARC_INLINE void answer(const OnEllipsoid<DistanceToArcQuery>& query, const Position<T>* at, int count,
                          double* out) {
  store_lanes(metres_to_geodesic(query.sphere, at), count, out);
}

template <class T>
GEOARC_INLINE void answer(const OnEllipsoid<OnArcQuery>& query, const Position<T>* at, int count,
                          std::uint8_t* out) {
  const unsigned near = bits(metres_to_geodesic(query.sphere, at) <= query.tolerance_m);
  for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint8_t>(near >> i & 1U);
}

// What two arcs share exactly: common vertices, and ends that lie on a meridian or the equator.
GEOARC_OUTLINE ArcMeeting exact_meeting(const Ends& a, const Ends& b, bool a_is_circle, bool b_is_circle,
                                        AngleUnit unit) {
  const auto has_end_at = [](const Ends& arc, const Position<double>& point) {
    return same_point(arc.start, point) || same_point(arc.end, point);
  };
  const bool shares_vertex = has_end_at(a, b.start) || has_end_at(a, b.end);
  if (!shares_vertex &&
      ((same_point(a.start, a.end) && !b_is_circle) || (same_point(b.start, b.end) && !a_is_circle)))
    return {};
  return meeting_at_ends(
      a, b, (b_is_circle ? kStartOfA | kEndOfA : 0) | (a_is_circle ? kStartOfB | kEndOfB : 0), unit);
}

template <class T>
GEOARC_INLINE void answer(const OnEllipsoid<MeetingQuery>& query, const Position<T>* at, int count,
                          ArcMeeting* out) {
  const AngleUnit unit = query.sphere.unit;
  const Spheroid body(query.sphere.flattening);
  const Geodesic<T> a(body, at[0], at[1]);
  const Geodesic<T> b(body, at[2], at[3]);
  const GeodesicCrossing<T> crossing = crossing_of(a, b, a.way().arc * 0.5, b.way().arc * 0.5);
  const Position<T> point = position_of(crossing, a, b);
  const unsigned crosses =
      bits(crossing.gap < 4 * kGeodesicNoise) & bits(min(a.way().arc, b.way().arc) > 0.0);
  const unsigned a_is_circle = bits(a.is_meridian()) | bits(a.is_equator());
  const unsigned b_is_circle = bits(b.is_meridian()) | bits(b.is_equator());
  for (int i = 0; i < count; ++i) {
    out[i] = exact_meeting({lane(at[0], i), lane(at[1], i)}, {lane(at[2], i), lane(at[3], i)},
                           (a_is_circle >> i & 1U) != 0, (b_is_circle >> i & 1U) != 0, unit);
    if (out[i].kind != ArcMeeting::Kind::kNone || (crosses >> i & 1U) == 0) continue;
    const LonLat place = coordinates_in(unit, lane(point, i));
    out[i] = {ArcMeeting::Kind::kCross, place, place};
  }
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
