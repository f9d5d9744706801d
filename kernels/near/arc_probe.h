// Bounds on the distance from one arc of A to the arcs of a run of B, or to the nodes of a family.
#pragma once

#include "kernels/index/hull.h"
#include "kernels/near/records.h"
#include "kernels/near/rough_arcs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

using Doubles8 = Octet<double>;

// A run's vertices, and their times if those count.
struct RoughRun {
  Run run;
  RoughArcs arcs;
  ArcTimes<Doubles8> times{0.0, 0.0};
  double error;

  GEOARC_INLINE RoughRun(const LinesView& lines, const double* all_times, const Run& of)
      : RoughRun(of, rough_points(lines, of)) {
    if (all_times == nullptr) return;
    times.start = times_of(all_times, of);
    times.end = next_lanes(times.start);
  }

 private:
  GEOARC_INLINE RoughRun(const Run& of, const RunPoints& points)
      : run(of), arcs(points, next_lanes(points)), error(chord_error(lane(points, 0), lane(points, 1))) {}
};

// For each lane, chords that the least distance lies between. Both are infinite where no places count
// together.
struct Gaps {
  Doubles8 lower, upper;
  Doubles8 furthest;  // No place of A's arc is further from B's.
};

// Places on the sphere within a chord of a unit vector, and their times. Each holds some place of B.
struct Balls {
  RunPoints centres;
  Doubles8 radii, from, until;

  static GEOARC_INLINE Balls of_vertices(const RoughRun& b) {
    return {b.arcs.starts, b.error, b.times.start, b.times.start};
  }

  // Lanes whose boxes are empty give any answer.
  static GEOARC_INLINE Balls of_nodes(const TreeView& tree, std::uint32_t family) {
    const Boxes& boxes = tree.families[family].boxes;
    const RunPoints halves = convert<double>(boxes.high - boxes.low) * (0.5 / kGridPerRadius);
    RunPoints middles = convert<double>(boxes.low) * (1 / kGridPerRadius) + halves;
    middles.x = middles.x + 0x1p-40;  // It is then never the origin.
    const Doubles8 inverse = 1.0 / norm(middles);
    // A point of the sphere within r of the middle m is within r / sqrt(|m|) of m / |m|.
    const Doubles8 radii = min(sqrt(rough_dot(halves, halves) * inverse) + kRoughError * 8, Doubles8(2));
    if (tree.motions == nullptr) return {middles * inverse, radii, 0.0, 0.0};
    return {middles * inverse, radii, tree.motions[family].from, tree.motions[family].until};
  }
};

// An interval of fractions of A's arc in each lane. It is empty unless `from` is at most `to`.
struct Fractions {
  Doubles8 from, to;
};

class ArcProbe {
 public:
  GEOARC_INLINE ArcProbe(const NearView& view, const RoughRun& a, int index)
      : start_(lane(a.arcs.starts, index)),
        end_(lane(a.arcs.ends, index)),
        times_{a.times.start[index], a.times.end[index]},
        max_dt_(view.max_dt),
        chord_(norm(end_ - start_)),
        error_(a.error),
        is_timed_(view.is_timed()) {}

  GEOARC_INLINE const Vec3<double>& start() const { return start_; }
  GEOARC_INLINE const Vec3<double>& end() const { return end_; }

  // Exactly the lanes that have a TimeBand with this arc.
  template <class T>
  GEOARC_INLINE MaskOf<T> is_timely(const T& from, const T& until) const {
    return (from - times_.until() <= max_dt_) & (times_.from() - until <= max_dt_);
  }

  GEOARC_KERNEL Gaps gaps(const RoughRun& b) const {
    if (!is_timed_) return gaps_in_space(b);
    const auto timely = is_timely(b.times.from(), b.times.until());
    const Doubles8 none = HUGE_VAL;
    if (bits(timely) == 0) return {none, none, none};
    Gaps gaps = gaps_in_motion(b);
    if (max_dt_ > 0 || times_.start == times_.end) {
      const Gaps in_space = gaps_in_space(b);
      const auto all_count =
          (b.times.until() - times_.from() < max_dt_) & (times_.until() - b.times.from() < max_dt_);
      gaps = {max(gaps.lower, in_space.lower), select(all_count, in_space.upper, gaps.upper),
              select(all_count, in_space.furthest, none)};
    }
    return {select(timely, gaps.lower, none), select(timely, gaps.upper, none), gaps.furthest};
  }

  // At most the chord to anything in each ball, whatever the times.
  GEOARC_KERNEL Doubles8 lower_bounds(const Balls& balls) const {
    return sqrt(squared_chords_to(balls.centres, to_nearer_end(balls.centres))) - (balls.radii + error_);
  }

  // At most the chord to anything in a node with a hull. It may stop short once that is over `enough`.
  GEOARC_KERNEL double lower_bound(const TreeView& tree, NodeId node, double enough) const {
    const Vec3<double> start = start_ * double{kGridPerRadius} - convert<double>(tree.box(node).low);
    Vec3<float> ends[] = {{0, 0, 0}, convert<float>((end_ - start_) * double{kGridPerRadius})};
    const auto slack = static_cast<float>((chord_ * (chord_ / 4 + 0x1p-20) + error_) * kGridPerRadius);
    return gap_between(hull_of(tree, node), Hull{ends, 2}, convert<float>(start),
                       slack + Hull::slack(tree.size(node)), static_cast<float>(enough * kGridPerRadius)) /
           kGridPerRadius;
  }

  // At most the chord to each of a run's arcs, whatever the times.
  GEOARC_INLINE Doubles8 lower_bounds(const RoughRun& b) const { return gaps_in_space(b).lower; }

  // Some of what is within `reach` of the place that each ball holds.
  GEOARC_INLINE Fractions surely_in_range(const Balls& balls, double reach) const {
    const Fractions in_space = within(balls.centres, (reach - 2 * error_) - balls.radii);
    const Fractions in_time = during(balls.until - times_.start, balls.from - times_.start);
    return {max(max(in_space.from, in_time.from), Doubles8(0)),
            min(min(in_space.to, in_time.to), Doubles8(1))};
  }

  // The arc between two fractions, for lower bounds. Its times are a little wider.
  GEOARC_KERNEL ArcProbe part(double from, double to) const {
    ArcProbe part = *this;
    const double duration = times_.end - times_.start;
    const double pad = (abs(times_.start) + abs(times_.end)) * (duration < 0 ? -0x1p-50 : 0x1p-50);
    part.times_ = {times_.start + from * duration - pad, times_.start + to * duration + pad};
    if (!has_frame()) return part;
    const Frame frame = this->frame();
    const auto at = [&](double fraction) {
      const PlainSinCos<double> turn = plain_sin_cos((fraction - 0.5) * frame.angle);
      return frame.middle * turn.cos + frame.forward * turn.sin;
    };
    if (from > 0) part.start_ = at(from);
    if (to < 1) part.end_ = at(to);
    part.chord_ = norm(part.end_ - part.start_);
    return part;
  }

 private:
  GEOARC_INLINE Doubles8 to_nearer_end(const RunPoints& points) const {
    return min(squared_chords(in_all_lanes(start_), points), squared_chords(in_all_lanes(end_), points));
  }

  GEOARC_INLINE Doubles8 squared_chords_to(const RunPoints& points, const Doubles8& to_ends) const {
    if (chord_ == 0) return to_ends;
    return RoughArcs(in_all_lanes(start_), in_all_lanes(end_)).squared_chords(points, to_ends);
  }

  // Two arcs are nearest at an end of one, unless they cross.
  GEOARC_KERNEL Gaps gaps_in_space(const RoughRun& b) const {
    const double error = error_ + b.error;
    const RunPoints& vertices = b.arcs.starts;
    const RunPoints start = in_all_lanes(start_);
    const Doubles8 from_start = squared_chords(start, vertices);
    const Doubles8 at_start = sqrt(b.arcs.squared_chords(start, min(from_start, next_lanes(from_start))));
    if (chord_ == 0) return {at_start - error, at_start + error, at_start + error};

    const RunPoints end = in_all_lanes(end_);
    const Doubles8 from_end = squared_chords(end, vertices);
    const Doubles8 at_end = sqrt(b.arcs.squared_chords(end, min(from_end, next_lanes(from_end))));
    const Doubles8 at_vertices = sqrt(squared_chords_to(vertices, min(from_start, from_end)));
    const Doubles8 at_ends = min(min(at_start, at_end), min(at_vertices, next_lanes(at_vertices)));

    // They cross if these four have one sign. Where rounding hides that, an end is within the error.
    const Doubles8 b_left = rough_dot(in_all_lanes(cross(start_, end_ - start_)), vertices);
    const Doubles8 sides[] = {b_left, -next_lanes(b_left), -rough_dot(b.arcs.normals, start),
                              rough_dot(b.arcs.normals, end)};
    const Doubles8 crossing = max(min(min(sides[0], sides[1]), min(sides[2], sides[3])),
                                  -max(max(sides[0], sides[1]), max(sides[2], sides[3])));
    const Doubles8 tolerance = (manhattan_norm(b.arcs.ends - vertices) + chord_ + kRoughError) * (4 * error);
    return {select(crossing > 0.0, Doubles8(0), at_ends - error),
            select(crossing > tolerance, Doubles8(0), at_ends + error),
            (at_start + at_end + chord_ * (kPi / 2)) * 0.5 + error};
  }

  // Follows both chords from the first pair of places that count together to the last.
  GEOARC_KERNEL Gaps gaps_in_motion(const RoughRun& b) const {
    const double duration = times_.until() - times_.from();
    const Doubles8 b_from = b.times.from() - times_.from();
    const Doubles8 b_until = b.times.until() - times_.from();
    const Doubles8 first = max(b_from - max_dt_, Doubles8(0));
    const Doubles8 last = min(b_until + max_dt_, Doubles8(duration));
    const auto lasts = b_until > b_from;
    const Doubles8 b_rate = 1.0 / (b_until - b_from);
    const ArcTimes<Doubles8> a_times{times_.start, times_.end};
    const RunPoints b_way = b.arcs.ends - b.arcs.starts;
    const auto gap_at = [&](const Doubles8& time, double at_once) {
      const Doubles8 of_a = a_times.along(duration > 0 ? time * (1 / duration) : at_once);
      const Doubles8 of_b =
          select(lasts, min(max((time - b_from) * b_rate, Doubles8(0)), Doubles8(1)), at_once);
      return b.arcs.starts - in_all_lanes(start_) + b_way * b.times.along(of_b) -
             in_all_lanes(end_ - start_) * of_a;
    };
    const RunPoints gap = gap_at(first, 0);
    const RunPoints way = gap_at(last, 1) - gap;
    const Doubles8 fraction = -rough_dot(gap, way) / max(rough_dot(way, way), Doubles8(0x1p-200));
    const Doubles8 chords = norm(gap + way * min(max(fraction, Doubles8(0)), Doubles8(1)));

    // A steady motion along an arc is within c^2 / 4 of that along its chord c. Other places of B that count
    // are up to twice max_dt away in time. The last term of `others` covers the rounding of times.
    const Doubles8 b_square = rough_dot(b_way, b_way);
    const Doubles8 b_chord = sqrt(b_square);
    const Doubles8 error = mul_add(b_square + chord_ * chord_, 0.25, error_ + b.error) +
                           select(lasts, b_chord * b_rate * ((duration + max_dt_) * 0x1p-50), Doubles8(0));
    const Doubles8 others = b_chord * select(lasts, min(b_rate * (2 * max_dt_), Doubles8(1)),
                                             Doubles8(max_dt_ > 0 || duration == 0 ? 1 : 0));
    return {chords - (error + others), chords + error, HUGE_VAL};
  }

  struct Frame {
    Vec3<double> middle, forward, left;
    double angle;
  };

  // An arc may be too short to have a direction, or too long to have a well-defined middle.
  GEOARC_INLINE bool has_frame() const { return chord_ > 64 * kRoughError && chord_ < 1.997; }

  GEOARC_INLINE Frame frame() const {
    const Vec3<double> sum = start_ + end_;
    const Vec3<double> middle = sum * (1 / norm(sum));
    const Vec3<double> normal = cross(middle, end_ - start_);
    const Vec3<double> left = normal * (1 / norm(normal));
    return {middle, cross(left, middle), left, 2 * plain_atan2(chord_, norm(sum))};
  }

  // Some of the fractions that are within a chord of each centre.
  GEOARC_KERNEL Fractions within(const RunPoints& centres, const Doubles8& chords) const {
    if (!has_frame()) {
      const auto holds_all = norm(centres - in_all_lanes(start_)) + chord_ <= chords;
      return {0.0, select(holds_all, Doubles8(1), Doubles8(-1))};
    }
    const Frame own = frame();
    const Doubles8 nearest = plain_atan2(rough_dot(centres, in_all_lanes(own.forward)),
                                         rough_dot(centres, in_all_lanes(own.middle)));
    const Doubles8 aside = rough_dot(centres, in_all_lanes(own.left));
    const Doubles8 squares = min(chords * chords, Doubles8(4));
    const Doubles8 cosine = mul_add(squares, -0.5, 1.0);
    const Doubles8 room = mul_add(squares, mul_add(squares, -0.25, 1.0), -(aside * aside));
    // Near a right angle, `room` has too few digits left.
    const auto has_none = (chords < 0.0) | ((room < 0.0) & (cosine > 0.0)) | (abs(cosine) < 0.01);
    const Doubles8 half_width =
        select(has_none, Doubles8(-1), plain_atan2(sqrt(max(room, Doubles8(0))), cosine));
    return {mul_add(nearest - half_width, 1 / own.angle, 0.5),
            mul_add(nearest + half_width, 1 / own.angle, 0.5)};
  }

  // Some of the fractions at times from max_dt before `first` to max_dt after `last`. Those count from the
  // arc's start.
  GEOARC_INLINE Fractions during(const Doubles8& first, const Doubles8& last) const {
    if (!is_timed_) return {0.0, 1.0};
    const double duration = times_.end - times_.start;
    const Doubles8 window = mul_add(abs(first) + abs(last) + max_dt_, -0x1p-48, max_dt_);
    const Doubles8 from = first - window;
    const Doubles8 until = last + window;
    if (duration == 0) return {0.0, select((from <= 0.0) & (until >= 0.0), Doubles8(1), Doubles8(-1))};
    return duration > 0 ? Fractions{from / duration, until / duration}
                        : Fractions{until / duration, from / duration};
  }

  Vec3<double> start_, end_;
  ArcTimes<double> times_;
  double max_dt_, chord_, error_;
  bool is_timed_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
