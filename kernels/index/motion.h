// Bounds that move. A box and a span of time say that a track was somewhere in the box at some time in the
// span. A moving ball says where it was when, which rules out most pairs of tracks whose paths cross.
#pragma once

#include "kernels/index/run.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A ball whose centre moves in a straight line at a steady speed, in grid units. It holds its node's contents
// at each time from `from` to `until`.
template <class D, class F, class I>
struct MotionOf {
  D from, until;
  Vec3<I> start;  // The centre at the time `from`.
  Vec3<F> velocity;
  F speed, radius;
};
using Motion = MotionOf<double, float, std::int32_t>;
using Motions = MotionOf<Octet<double>, Octet<float>, Octet<std::int32_t>>;

GEOARC_INLINE Motion lane(const Motions& all, int index) {
  return {all.from[index],           all.until[index], lane(all.start, index),
          lane(all.velocity, index), all.speed[index], all.radius[index]};
}

GEOARC_INLINE void set_lane(Motions& all, int index, const Motion& one) {
  all.from.set(index, one.from);
  all.until.set(index, one.until);
  set_lane(all.start, index, one.start);
  set_lane(all.velocity, index, one.velocity);
  all.speed.set(index, one.speed);
  all.radius.set(index, one.radius);
}

// The ball around a box, at rest.
GEOARC_INLINE Motion at_rest(const IndexBox& box, double from, double until) {
  if (is_empty(box)) return {from, until, {}, {}, 0, 0};
  const Vec3<std::int32_t> sides = box.high - box.low;
  const Vec3<std::int32_t> half{sides.x / 2, sides.y / 2, sides.z / 2};
  return {from, until, box.low + half, {0, 0, 0}, 0, static_cast<float>(norm(convert<double>(half))) + 2};
}

// The ball that moves from a run's first vertex to its last. `times` are those of its vertices, and `leaving`
// is one more time at which it counts as being at the last.
GEOARC_INLINE Motion motion_of_run(const RunPoints& points, const IndexBox& box, const Octet<double>& times,
                                   double leaving) {
  const double from = min(least(times), leaving);
  const double until = max(greatest(times), leaving);
  if (!(until - from > 1e-20 && until - from < 1e20)) return at_rest(box, from, until);  // Floats hold these.
  const Vec3<double> start = lane(points, 0);
  const Vec3<double> velocity = (lane(points, kRunArcs) - start) * (1 / (until - from));
  const RunPoints off = points - in_all_lanes(start) - in_all_lanes(velocity) * (times - from);
  const RunPoints chords = next_lanes(points) - points;
  // Between two vertices, a steady motion along an arc is within c^2 / 4 of that along its chord c.
  const double radius = max(sqrt(greatest(rough_dot(off, off))), norm(velocity) * (until - leaving)) +
                        greatest(rough_dot(chords, chords)) / 4;
  return {from,
          until,
          convert<std::int32_t>(start * double{kGridPerRadius}),
          convert<float>(velocity * double{kGridPerRadius}),
          static_cast<float>(norm(velocity) * kGridPerRadius),
          static_cast<float>(radius * kGridPerRadius) + 2};
}

// The same for each arc of a run. One without a duration that floats hold is a ball at rest.
GEOARC_INLINE Motions motions_of_arcs(const RunPoints& points, const Octet<double>& times) {
  const Octet<double> ends = next_lanes(times);
  const Octet<double> duration = abs(ends - times);
  const auto moves = (duration > 1e-20) & (duration < 1e20);
  const RunPoints chords = next_lanes(points) - points;
  const Octet<double> length = norm(chords);
  const Octet<double> rate = select(moves, kGridPerRadius / (ends - times), Octet<double>(0));
  const Octet<double> radius = select(moves, length * length * 0.25, length);
  return {min(times, ends),
          max(times, ends),
          convert<std::int32_t>(select(ends < times, points + chords, points) * double{kGridPerRadius}),
          convert<float>(chords * rate),
          convert<float>(length * abs(rate)),
          convert<float>(mul_add(radius, kGridPerRadius, 2.0))};
}

// Lanes whose spans of time are at most max_dt from this one.
GEOARC_INLINE unsigned timely(const Octet<double>& from, const Octet<double>& until, double other_from,
                              double other_until, double max_dt) {
  return bits((from - other_until <= max_dt) & (other_from - until <= max_dt));
}

// Of the timely() lanes, those that may come within `margin` of `a`, at times that differ by at most max_dt.
// The balls are compared at equal times, and the slower one grows by the way that it makes in max_dt.
GEOARC_INLINE unsigned may_come_within(const Motion& a, const Motions& b, const Octet<float>& margin,
                                       double max_dt) {
  using Floats8 = Octet<float>;
  constexpr float kRounding = 0x1p-20F;  // Some ten roundings in floats, each by 2^-24.
  const Floats8 a_duration = static_cast<float>(a.until - a.from);
  const Floats8 b_duration = convert<float>(b.until - b.from);
  const Floats8 b_delay = convert<float>(b.from - a.from);
  const Floats8 window = mul_add(a_duration + b_duration, kRounding, static_cast<float>(max_dt) * 1.001F);

  // Times count from the start of the faster one's span, and stay within that span.
  const auto a_is_slower = a.speed <= b.speed;
  const Floats8 slower_from = select(a_is_slower, -b_delay, b_delay);
  const Floats8 from = max(slower_from - window, Floats8(0));
  const Floats8 until = min(slower_from + select(a_is_slower, a_duration, b_duration) + window,
                            select(a_is_slower, b_duration, a_duration));
  const Vec3<Floats8> offset = convert<float>(b.start - in_all_lanes(a.start));
  const Vec3<Floats8> relative = b.velocity - in_all_lanes(a.velocity);
  const Vec3<Floats8> first =
      offset - select(a_is_slower, in_all_lanes(a.velocity), b.velocity) * b_delay + relative * from;
  const Vec3<Floats8> way = relative * (until - from);
  const Vec3<Floats8> last = first + way;

  const Floats8 reach = mul_add(min(b.speed, Floats8(a.speed)), window, margin + b.radius + a.radius);
  const Floats8 sizes = reach + manhattan_norm(offset) + mul_add(b.speed, b_duration, a_duration * a.speed);
  const Floats8 limit = mul_add(sizes, kRounding, reach);
  const Floats8 square = limit * limit;
  const Vec3<Floats8> scaled = way * 0x1p-16F;  // So that products of four lengths fit floats.
  const Vec3<Floats8> aside = cross(first, scaled);
  const auto misses_between = (rough_dot(first, way) >= 0.0F) | (rough_dot(last, way) <= 0.0F) |
                              (rough_dot(aside, aside) > square * rough_dot(scaled, scaled));
  // Where floats overflow, some comparison is false.
  return bits(!((min(rough_dot(first, first), rough_dot(last, last)) > square) & misses_between));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
