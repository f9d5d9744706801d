// What two arcs share apart from a crossing inside both: nothing, an end of one, or a piece between two ends.
#pragma once

#include "kernels/contact/records.h"
#include "kernels/sphere/arc.h"
#include "kernels/sphere/rough.h"
#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The error of a product of two chords from one vertex, with or without that vertex as a third factor. Each
// chord is off by up to 2 kRoughError.
template <class T>
GEOARC_INLINE T chord_tolerance(const Vec3<T>& one, const Vec3<T>& other) {
  return (manhattan_norm(one) + manhattan_norm(other) + kRoughError) * (8 * kRoughError);
}

struct Ends {
  Position<double> start, end;
};

GEOARC_INLINE Ends ends_of(const Line& line, VertexIndex arc) { return {line[arc], line[line.end_of(arc)]}; }

// One copy of this long function serves all the rare cases.
GEOARC_OUTLINE Arc<double> exact_arc(const Ends& ends) { return arc_between(ends.start, ends.end); }

GEOARC_INLINE bool runs_same_way(const Arc<double>& a, const Arc<double>& b) {
  return dot(rounded(a.normal), rounded(b.normal)) > 0;
}

struct Meeting {
  int spots = 0;
  Spot from{}, to{};    // In their order along A. With one spot, both are that one.
  std::int8_t way = 0;  // With two spots, +1 if B runs A's way, else -1.

  GEOARC_INLINE bool is_piece() const { return spots > 1; }
  GEOARC_INLINE void add(bool present, Site on_a, Site on_b) {
    if (!present) return;
    to = {on_a, on_b};
    if (spots++ == 0) from = to;
  }
};

// Of the given ends, those that lie inside the other arc; and whether the arcs run the same way.
GEOARC_OUTLINE unsigned ends_inside(const Ends& a_ends, const Ends& b_ends, unsigned ends, bool& same_way) {
  const Arc<double> a = exact_arc(a_ends);
  const Arc<double> b = exact_arc(b_ends);
  same_way = runs_same_way(a, b);
  const auto inside = [&](EndsOnCircle end, const Vec3<Dd<double>>& point, const Arc<double>& arc) {
    return (ends & end) != 0 && Offset<double>(arc, point).is_on() && is_within(arc, point) ? unsigned{end}
                                                                                            : 0U;
  };
  return inside(kStartOfA, a.start, b) | inside(kEndOfA, a.end, b) | inside(kStartOfB, b.start, a) |
         inside(kEndOfB, b.end, a);
}

// Leaves out ends that are plainly off the other's great circle, at a tenth of the cost of exact arcs.
GEOARC_OUTLINE unsigned ends_near_circle(const Ends& a, const Ends& b) {
  const auto rough = [](const Position<double>& p) {
    return rough_vector(p.lon.hi, p.lat.hi, AngleUnit::kDegrees);
  };
  const Vec3<double> points[] = {rough(a.start), rough(a.end), rough(b.start), rough(b.end)};
  unsigned near = 0;
  GEOARC_UNROLL for (int end = 0; end < 4; ++end) {
    const Vec3<double>& hub = points[end < 2 ? 2 : 0];
    const Vec3<double> ahead = points[end < 2 ? 3 : 1] - hub;
    const Vec3<double> seen = points[end] - hub;
    near |= bits(abs(rough_dot(cross(hub, ahead), seen)) <= chord_tolerance(ahead, seen)) << end;
  }
  return near;
}

// Requires arcs with length. Ends that are not among `on_circle` are known to be off the other arc.
// Shared vertices, which are most of what comes here, are settled without any trigonometry.
GEOARC_OUTLINE Meeting meet(const Ends& a, const Ends& b, unsigned on_circle = kAnyEnd) {
  const bool starts = same_point(a.start, b.start);
  const bool start_end = same_point(a.start, b.end);
  const bool end_start = same_point(a.end, b.start);
  const bool ends = same_point(a.end, b.end);
  const unsigned shared = (starts ? kStartOfA | kStartOfB : 0) | (start_end ? kStartOfA | kEndOfB : 0) |
                          (end_start ? kEndOfA | kStartOfB : 0) | (ends ? kEndOfA | kEndOfB : 0);
  if (on_circle == kAnyEnd && shared != kAnyEnd) on_circle = ends_near_circle(a, b);
  bool same_way = starts;
  const unsigned inside = (on_circle & ~shared) != 0 ? ends_inside(a, b, on_circle & ~shared, same_way) : 0;

  Meeting meeting;
  meeting.add(starts || start_end, Site::kStart, starts ? Site::kStart : Site::kEnd);
  meeting.add((inside & kStartOfA) != 0, Site::kStart, Site::kInside);
  meeting.add((inside & (same_way ? kStartOfB : kEndOfB)) != 0, Site::kInside,
              same_way ? Site::kStart : Site::kEnd);
  meeting.add((inside & (same_way ? kEndOfB : kStartOfB)) != 0, Site::kInside,
              same_way ? Site::kEnd : Site::kStart);
  meeting.add((inside & kEndOfA) != 0, Site::kEnd, Site::kInside);
  meeting.add(ends || end_start, Site::kEnd, ends ? Site::kEnd : Site::kStart);
  meeting.way = same_way ? 1 : -1;
  return meeting;
}

// Where a point lies on an arc, which may be a point too. False if it does not.
GEOARC_OUTLINE bool find_site(const Position<double>& point, const Ends& arc, Site& site) {
  site =
      same_point(point, arc.start) ? Site::kStart : (same_point(point, arc.end) ? Site::kEnd : Site::kInside);
  if (site != Site::kInside) return true;
  bool same_way = false;
  return !same_point(arc.start, arc.end) && ends_inside({point, point}, arc, kStartOfA, same_way) != 0;
}

// The vertex at a spot, which is A's if both have one there.
GEOARC_INLINE Position<double> position_at(const Spot& spot, const Ends& a, const Ends& b) {
  if (spot.on_a != Site::kInside) return spot.on_a == Site::kStart ? a.start : a.end;
  return spot.on_b == Site::kStart ? b.start : b.end;
}

GEOARC_OUTLINE std::uint64_t order_inside(const Position<double>& start, const Position<double>& point) {
  return order_along(degrees_between(start, point).hi);
}

GEOARC_INLINE Contact contact_at_vertex(VertexIndex a, VertexIndex b, const Spot& spot, const Ends& a_ends,
                                        const Ends& b_ends, AngleUnit unit) {
  const Position<double> point = position_at(spot, a_ends, b_ends);
  std::uint64_t order = spot.on_a == Site::kStart ? 0 : kOrderAtEnd;
  if (spot.on_a == Site::kInside) order = order_inside(a_ends.start, point);
  return {order, coordinates_in(unit, point), a, b, 0, ContactKind::kTouch, spot, 0};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
