// The parameters of a trapezoid at which A may come into range of B, leave it, or be nearest. B's nearest
// place is at one end of the part that counts, or on its great circle, so each of these three gives some.
#pragma once

#include "kernels/near/steady_arc.h"
#include "kernels/near/time_band.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The greatest distance that is in range.
struct Range {
  double sin, cos;
  double half_sin, half_cos;

  GEOARC_INLINE explicit Range(double radians) {
    const PlainSinCos<double> whole = plain_sin_cos(min(radians, kPi));
    const PlainSinCos<double> half = plain_sin_cos(min(radians, kPi) / 2);
    sin = whole.sin;
    cos = whole.cos;
    half_sin = half.sin;
    half_cos = half.cos;
  }

  // What is at that distance must be in range, however it is rounded.
  GEOARC_INLINE double highest_rank() const { return 2 * (half_sin - half_cos) + kSteadyNoise; }
};

// Parameters between 0 and 1, in no order.
template <class T>
class Cuts {
 public:
  GEOARC_INLINE void add(const MaskOf<T>& lanes, const T& parameter) {
    const MaskOf<T> counts = lanes & (parameter > 0.0) & (parameter < 1.0);
    if (bits(counts) != 0) values_[count_++] = select(counts, parameter, T(1.0));
  }

  // 1 after the last.
  GEOARC_INLINE T after(const T& parameter) const {
    T next = 1.0;
    for (int i = 0; i < count_; ++i) next = min(next, select(values_[i] > parameter, values_[i], T(1.0)));
    return next;
  }

 private:
  T values_[3 + 2 * (3 + 6)];  // For the circle, and for each end both while it rests and while it moves.
  int count_ = 0;
};

// Cuts by a point or a great circle that stays where it is. They have closed forms.
template <class T>
class FixedCuts {
 public:
  GEOARC_INLINE FixedCuts(const SteadyArc<T>& a, const Ramp<T>& ramp, const Range& range, Cuts<T>& cuts)
      : a_(a), from_(a.angle * ramp.from), to_(a.angle * ramp.to), range_(range), cuts_(cuts) {}

  GEOARC_KERNEL void add_point(const MaskOf<T>& lanes, const Vec3<T>& point) const {
    const T ahead = dot(point, a_.forward);
    const T base = dot(point, a_.start);
    const T aside = abs(dot(point, a_.normal));
    // The squared sine of the range less that of the distance to A's circle, in the form that cancels least.
    const T room = abs(range_.cos) > 0.7 ? (range_.sin - aside) * (range_.sin + aside)
                                         : ahead * ahead + base * base - range_.cos * range_.cos;
    add_around(lanes, plain_atan2(ahead, base), room, sqrt(max(room, T(0.0))), range_.cos, 2 * kPi);
  }

  GEOARC_KERNEL void add_circle(const MaskOf<T>& lanes, const Vec3<T>& normal) const {
    const T left = dot(normal, a_.start);
    const T climb = dot(normal, a_.forward);
    const T room = range_.cos > 0 ? left * left + climb * climb - range_.sin * range_.sin : T(0.0);
    add_around(lanes, plain_atan2(select(climb < 0.0, left, -left), abs(climb)), room, range_.sin,
               sqrt(max(room, T(0.0))), kPi);
  }

 private:
  // The angle where A is nearest and, if there is room, those that are atan2(y, x) before and after it.
  GEOARC_INLINE void add_around(const MaskOf<T>& lanes, const T& nearest, const T& room, const T& y,
                                const T& x, double period) const {
    const auto add = [&](const MaskOf<T>& some, T angle) {
      angle = angle + select(angle < 0.0, T(period), select(angle > period, T(-period), T(0.0)));
      // One that only rounding keeps from an end is at that end.
      const MaskOf<T> is_inside = min(angle - from_, to_ - angle) > kSteadyNoise / 8;
      if (bits(some & is_inside) != 0) cuts_.add(some & is_inside, (angle - from_) / (to_ - from_));
    };
    add(lanes, nearest);
    const MaskOf<T> reaches = lanes & (room > 0.0);
    if (bits(reaches) == 0) return;
    const T half_width = plain_atan2(y, x);
    add(reaches, nearest - half_width);
    add(reaches, nearest + half_width);
  }

  const SteadyArc<T>& a_;
  T from_, to_;
  const Range& range_;
  Cuts<T>& cuts_;
};

// Cuts by a point that moves along B while A moves. The squared chord between them is a sum of two sinusoids.
// Over kMostTurn it is so close to a cubic that it has one inflection at most, an extreme on each side of
// that, and a root between each two of those. Each is found in its bracket by Newton's method.
template <class T>
class MovingCuts {
 public:
  static constexpr double kMostTurn = 1.0 / 16;  // Of both together, in radians.

  GEOARC_INLINE MovingCuts(const SteadyArc<T>& a, const Ramp<T>& a_ramp, const SteadyArc<T>& b,
                           const Ramp<T>& b_ramp, const Range& range)
      : a_(a), b_(b), a_ramp_(a_ramp), b_ramp_(b_ramp), range_(range) {}

  GEOARC_KERNEL void add(const MaskOf<T>& lanes, Cuts<T>& cuts) const {
    const Sample first = sample(0.0);
    const Sample last = sample(1.0);
    Sample inflection = last;
    const MaskOf<T> inflects = split(lanes, 2, first, last, inflection);
    for (int half = 0; half < (bits(inflects) != 0 ? 2 : 1); ++half) {
      const MaskOf<T> in_half = half == 0 ? lanes : inflects;
      const Sample& from = half == 0 ? first : inflection;
      const Sample& to = half == 0 ? inflection : last;
      Sample extreme = to;
      const MaskOf<T> turns = split(in_half, 1, from, to, extreme);
      cuts.add(turns, extreme.parameter);
      for (int side = 0; side < 2; ++side) {
        const Sample& start = side == 0 ? from : extreme;
        const Sample& end = side == 0 ? extreme : to;
        const MaskOf<T> crosses = in_half & changes_sign(0, start, end);
        if (bits(crosses) != 0) cuts.add(crosses, zero(crosses, 0, start, end));
      }
    }
  }

 private:
  struct Sample {
    T parameter;
    T derivatives[3];  // The squared chord less that of the range, its slope, and its curvature.
    T noise;           // A slope that changes the distance by less than rounding does.
  };

  GEOARC_KERNEL Sample sample(const T& parameter) const {
    const auto of_a = a_.at(a_ramp_.at(parameter));
    const auto of_b = b_.at(b_ramp_.at(parameter));
    const T a_speed = a_.angle * a_ramp_.change();
    const T b_speed = b_.angle * b_ramp_.change();
    const Vec3<T> gap = of_a.point - of_b.point;
    const Vec3<T> sum = of_a.point + of_b.point;
    const Vec3<T> velocity = of_a.heading * a_speed - of_b.heading * b_speed;
    const T square = dot(gap, gap);
    const T cosquare = dot(sum, sum);  // It is 4 - square, but keeps its digits near the antipode.
    return {parameter,
            {square * (range_.half_cos * range_.half_cos) - cosquare * (range_.half_sin * range_.half_sin),
             2.0 * dot(gap, velocity),
             2.0 * dot(velocity, velocity) - square * (a_speed * a_speed + b_speed * b_speed)},
            manhattan_norm(gap) * (kSteadyNoise / 8)};
  }

  static GEOARC_INLINE Sample select_sample(const MaskOf<T>& first, const Sample& one, const Sample& other) {
    Sample result{select(first, one.parameter, other.parameter), {}, select(first, one.noise, other.noise)};
    GEOARC_UNROLL for (int order = 0; order < 3; ++order) {
      result.derivatives[order] = select(first, one.derivatives[order], other.derivatives[order]);
    }
    return result;
  }

  static GEOARC_INLINE MaskOf<T> changes_sign(int order, const Sample& from, const Sample& to) {
    const T& before = from.derivatives[order];
    const T& after = to.derivatives[order];
    return (min(before, after) < 0.0) & (max(before, after) > 0.0);
  }

  // In lanes where a derivative changes its sign by more than noise, sets `middle` to where it is 0.
  GEOARC_INLINE MaskOf<T> split(const MaskOf<T>& lanes, int order, const Sample& from, const Sample& to,
                                Sample& middle) const {
    const MaskOf<T> splits = lanes & changes_sign(order, from, to) &
                             (abs(from.derivatives[order] - to.derivatives[order]) > from.noise);
    if (bits(splits) != 0) middle = select_sample(splits, sample(zero(splits, order, from, to)), middle);
    return splits;
  }

  // Each lane stops by itself, so its answer does not depend on the others.
  GEOARC_KERNEL T zero(MaskOf<T> lanes, int order, const Sample& from, const Sample& to) const {
    constexpr int kMostSteps = 52;
    constexpr double kLastStep = 0x1p-24;  // What is left after it is about its square.
    const MaskOf<T> rises = from.derivatives[order] < 0.0;
    Sample here = select_sample(rises, from, to);
    T below = here.parameter;
    T above = select(rises, to.parameter, from.parameter);
    T found = below;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      const T step = newton_step(order, here, rises);
      const T next = here.parameter + step;
      const MaskOf<T> is_inside = (next >= min(below, above)) & (next <= max(below, above));
      found = select(lanes, select(is_inside, next, (below + above) * 0.5), found);
      lanes = lanes & !(is_inside & (abs(step) <= kLastStep));
      if (bits(lanes) == 0) break;
      here = sample(found);
      below = select(here.derivatives[order] < 0.0, found, below);
      above = select(here.derivatives[order] < 0.0, above, found);
    }
    return found;
  }

  // For a root it goes to that of the osculating parabola. For an inflection there is none, so that bisects.
  static GEOARC_INLINE T newton_step(int order, const Sample& here, const MaskOf<T>& rises) {
    const auto& [value, slope, curvature] = here.derivatives;
    if (order != 0) return order == 1 ? -slope / curvature : T(HUGE_VAL);
    const T root = sqrt(max(slope * slope - 2.0 * value * curvature, T(0.0)));
    return -2.0 * value / (slope + select(rises, root, -root));
  }

  const SteadyArc<T>&a_, &b_;
  Ramp<T> a_ramp_, b_ramp_;
  const Range& range_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
