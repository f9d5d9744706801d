// The questions of geoarc/arc.h, for one element or a group of lanes. A query takes kPoints positions, of
// which the first 2 kArcs are the ends of arcs, and writes an Answer for each of `count` lanes.
#pragma once

#include "geoarc/arc.h"
#include "kernels/contact/meeting.h"
#include "kernels/sphere/foot.h"
#include "kernels/sphere/validity.h"

namespace geoarc {

// These are the same types for every back end.
struct DistanceQuery {
  static constexpr int kPoints = 2, kArcs = 0;
  using Answer = double;
  Sphere sphere;
};

struct AzimuthQuery {
  static constexpr int kPoints = 2, kArcs = 1;
  using Answer = double;
  Sphere sphere;
  bool on_arrival;
};

struct DistanceToArcQuery {
  static constexpr int kPoints = 3, kArcs = 1;
  using Answer = double;
  Sphere sphere;
};

struct OnArcQuery {
  static constexpr int kPoints = 3, kArcs = 1;
  using Answer = std::uint8_t;
  Sphere sphere;
  double tolerance_m;
};

struct MeetingQuery {
  static constexpr int kPoints = 4, kArcs = 2;
  using Answer = ArcMeeting;
  Sphere sphere;
};

// For a sphere with a flattening. kernels/ellipsoid/queries.h answers it.
template <class Query>
struct OnEllipsoid : Query {};

inline namespace GEOARC_TARGET {

template <class T>
GEOARC_INLINE void store_lanes(const T& values, int count, double* out) {
  if (count == kLaneCount<T>) {
    std::memcpy(out, &values, sizeof values);
  } else {
    for (int i = 0; i < count; ++i) out[i] = lane(values, i);
  }
}

// NaN for ends that coincide. Requires that they are not antipodal.
template <class T>
GEOARC_KERNEL T azimuth_between(const Position<T>& from, const Position<T>& to, bool on_arrival,
                                AngleUnit unit) {
  const Separation<T> separation(from, to);
  const Heading<T> heading = on_arrival ? separation.arrival() : separation.departure();
  const MaskOf<T> coincide = abs(heading.east.hi) + abs(heading.north.hi) < kNoGap / 8;
  return select(coincide, T(NAN), azimuth_in(unit, heading));
}

template <class T>
GEOARC_KERNEL T metres_to_arc(const Position<T>* at, double radius_m) {
  return metres(Foot<T>(at[2], at[0], at[1]).degrees(), radius_m);
}

// For arcs of which some end lies on the other's great circle.
GEOARC_OUTLINE ArcMeeting meeting_at_ends(const Ends& a, const Ends& b, unsigned on_circle, AngleUnit unit) {
  Meeting meeting;
  Site site = Site::kStart;
  if (same_point(a.start, a.end)) {
    meeting.add(find_site(a.start, b, site), Site::kStart, Site::kStart);
  } else if (same_point(b.start, b.end)) {
    const bool found = find_site(b.start, a, site);
    meeting.add(found, site, Site::kStart);
  } else {
    meeting = meet(a, b, on_circle);
  }
  if (meeting.spots == 0) return {};
  return {meeting.is_piece() ? ArcMeeting::Kind::kOverlap : ArcMeeting::Kind::kTouch,
          coordinates_in(unit, position_at(meeting.from, a, b)),
          coordinates_in(unit, position_at(meeting.to, a, b))};
}

template <class T>
GEOARC_INLINE void answer(const DistanceQuery& query, const Position<T>* at, int count, double* out) {
  store_lanes(metres(degrees_between(at[0], at[1]), query.sphere.radius_m), count, out);
}

template <class T>
GEOARC_INLINE void answer(const AzimuthQuery& query, const Position<T>* at, int count, double* out) {
  store_lanes(azimuth_between(at[0], at[1], query.on_arrival, query.sphere.unit), count, out);
}

template <class T>
GEOARC_INLINE void answer(const DistanceToArcQuery& query, const Position<T>* at, int count, double* out) {
  store_lanes(metres_to_arc(at, query.sphere.radius_m), count, out);
}

template <class T>
GEOARC_INLINE void answer(const OnArcQuery& query, const Position<T>* at, int count, std::uint8_t* out) {
  const unsigned near = bits(metres_to_arc(at, query.sphere.radius_m) <= query.tolerance_m);
  for (int i = 0; i < count; ++i) out[i] = static_cast<std::uint8_t>(near >> i & 1U);
}

template <class T>
GEOARC_INLINE void answer(const MeetingQuery& query, const Position<T>* at, int count, ArcMeeting* out) {
  const AngleUnit unit = query.sphere.unit;
  const Arc<T> a = arc_between(at[0], at[1]);
  const Arc<T> b = arc_between(at[2], at[3]);
  const Straddle<T> straddle(a, b);
  const unsigned crosses = bits(straddle.crosses());
  const unsigned endpoint_cases = bits(straddle.is_endpoint_case());
  const Position<T> crossing = crosses != 0 ? position_of(crossing_of(a, b, straddle.a_start)) : at[0];
  const T lon = angle_in(unit, crossing.lon);
  const T lat = angle_in(unit, crossing.lat);
  for (int i = 0; i < count; ++i) {
    const LonLat point{lane(lon, i), lane(lat, i)};
    out[i] = (crosses >> i & 1U) != 0 ? ArcMeeting{ArcMeeting::Kind::kCross, point, point} : ArcMeeting{};
    if ((endpoint_cases >> i & 1U) == 0) continue;
    out[i] = meeting_at_ends({lane(at[0], i), lane(at[1], i)}, {lane(at[2], i), lane(at[3], i)},
                             straddle.ends_on_circle(i), unit);
  }
}

GEOARC_OUTLINE bool has_antipodal_ends(Position<double> from, Position<double> to) {
  return antipodal(from, to);
}

// As bits, the lanes in which no one arc joins two ends that are not antipodal. A sphere has none.
template <class T, class Query>
GEOARC_INLINE unsigned has_no_path(const Query& /*query*/, const Position<T>* /*ends*/) {
  return 0;
}

// Point k of lane i is at address_of(k, i). Returns the lanes that are refused, as bits; if there are any,
// nothing is written.
template <class T, class Query, class AddressOf>
GEOARC_INLINE unsigned ask(const Query& query, const AddressOf& address_of, int count,
                           typename Query::Answer* out) {
  const AngleUnit unit = query.sphere.unit;
  Position<T> at[Query::kPoints];
  unsigned refused = 0;
  GEOARC_UNROLL for (int k = 0; k < Query::kPoints; ++k) {
    T lon;
    T lat;
    gather_pairs([&](int i) { return &address_of(k, i)->lon; }, lon, lat);
    refused |= bits(!in_range(lon, lat, unit));
    at[k] = position(lon, lat, unit);
  }
  GEOARC_UNROLL for (int k = 1; k < Query::kPoints; k += 2) {
    if (k > 2 * Query::kArcs) continue;
    unsigned mirrored = bits(abs(at[k - 1].lat.hi + at[k].lat.hi) < 2 * kAntipodalGapDeg) & ~refused;
    for (; mirrored != 0; mirrored &= mirrored - 1) {
      const int i = lowest_bit(mirrored);
      if (has_antipodal_ends(lane(at[k - 1], i), lane(at[k], i))) refused |= 1U << i;
    }
    refused |= has_no_path(query, at + k - 1);
  }
  if (refused == 0) answer(query, at, count, out);
  return refused;
}

// False if the points are refused.
template <class Query>
GEOARC_INLINE bool ask_one(const Query& query, const LonLat* points, typename Query::Answer& out) {
  return ask<double>(
             query, [&](int k, int /*lane*/) { return points + k; }, 1, &out) == 0;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
