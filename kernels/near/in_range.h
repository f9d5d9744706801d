// Where one arc is in range of another. The cuts of kernels/near/cuts.h are taken in order: between two of
// them A is in range throughout or not at all, and the middle tells which. On a sphere two arcs can have
// several such intervals, as the range of a great circle is not convex.
#pragma once

#include "kernels/near/cuts.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Stands for the fraction of B's arc at which that is nearest to A's place.
inline constexpr double kAtFoot = -1;

// In fractions of the arcs.
template <class T>
struct ArcInterval {
  T from, to;
  T rank, a_at, b_at;  // Its least distance_rank(), and where that is. Of those within noise, the earliest.
  T before, after;     // Places out of range that part it from the pair's other intervals, or else 0 and 1.
};

// Takes the trapezoids of a group of pairs in their order along A, and calls found(lanes as bits,
// ArcInterval).
template <class T, class Found>
class RangeSweep {
 public:
  GEOARC_INLINE RangeSweep(const SteadyArc<T>& a, const SteadyArc<T>& b, const Range& range,
                           const Found& found)
      : a_(a), b_(b), range_(range), found_(found) {}

  GEOARC_KERNEL void add(MaskOf<T> lanes, const Trapezoid<T>& whole) {
    const T b_turn = b_.angle * max(abs(whole.low.change()), abs(whole.high.change()));
    const T turn = select(b_turn > 0.0, a_.angle * whole.a.change() + b_turn, T(0.0));
    const T parts = max(round_even(turn * (1 / MovingCuts<T>::kMostTurn) + 0.5), T(1.0));
    for (double part = 0; bits(lanes) != 0; ++part) {
      sweep(lanes, whole.part(part / parts, (part + 1) / parts));
      lanes = lanes & (parts > part + 1);
    }
  }

  GEOARC_INLINE void finish() const { hand_over(has_interval_); }

 private:
  struct Nearest {
    T a_at, b_at, rank;
  };

  GEOARC_INLINE void sweep(MaskOf<T> lanes, const Trapezoid<T>& trapezoid) {
    Cuts<T> cuts;
    add_cuts(lanes, trapezoid, cuts);
    const double limit = range_.highest_rank();
    T parameter = 0.0;
    Nearest here = nearest(trapezoid, parameter);
    extend(lanes & (here.rank <= limit), here);
    while (bits(lanes) != 0) {
      const T next = cuts.after(parameter);
      const Nearest middle = nearest(trapezoid, (parameter + next) * 0.5);
      const MaskOf<T> is_in = lanes & (middle.rank <= limit);
      extend(is_in & !is_open_, here);
      const MaskOf<T> is_out = lanes & !is_in;
      interval_.after = select(is_out & is_open_, middle.a_at, interval_.after);
      last_out_ = select(is_out, middle.a_at, last_out_);
      is_open_ = is_open_ & !is_out;
      here = nearest(trapezoid, parameter = next);
      extend(is_in | (lanes & (here.rank <= limit)), here);
      lanes = lanes & (next < 1.0);
    }
  }

  GEOARC_INLINE void add_cuts(const MaskOf<T>& lanes, const Trapezoid<T>& trapezoid, Cuts<T>& cuts) const {
    const FixedCuts<T> fixed(a_, trapezoid.a, range_, cuts);
    const MaskOf<T> a_moves = a_.angle * trapezoid.a.change() > 0.0;
    const MaskOf<T> is_wide = lanes & trapezoid.is_wide() & (b_.angle > 0.0);
    if (bits(is_wide & a_moves) != 0) fixed.add_circle(is_wide & a_moves, b_.normal);
    for (int end = 0; end < 2; ++end) {
      const Ramp<T>& ramp = end == 0 ? trapezoid.low : trapezoid.high;
      const MaskOf<T> counts = end == 0 ? lanes : is_wide;
      const MaskOf<T> b_moves = counts & (b_.angle * ramp.change() != 0.0);
      const MaskOf<T> b_rests = counts & a_moves & !b_moves;
      if (bits(b_moves) != 0) MovingCuts<T>(a_, trapezoid.a, b_, ramp, range_).add(b_moves, cuts);
      if (bits(b_rests) != 0) fixed.add_point(b_rests, b_.at(ramp.from).point);
    }
  }

  GEOARC_KERNEL Nearest nearest(const Trapezoid<T>& trapezoid, const T& parameter) const {
    const T a_at = trapezoid.a.at(parameter);
    const T low_at = trapezoid.low.at(parameter);
    const T high_at = trapezoid.high.at(parameter);
    const Vec3<T> point = a_.at(a_at).point;
    const auto low = b_.at(low_at);
    const MaskOf<T> is_wide = (high_at - low_at) * b_.angle > 0.0;
    if (bits(is_wide) == 0) return {a_at, low_at, distance_rank(point, low.point)};
    const auto high = b_.at(high_at);
    const T past_low = dot(point, low.heading);
    const T past_high = dot(point, high.heading);
    const MaskOf<T> is_beside = is_wide & (past_low > 0.0) & (past_high < 0.0);
    const MaskOf<T> is_high = is_wide & (past_low + past_high > 0.0);
    const Vec3<T> foot = low.point * dot(point, low.point) + low.heading * past_low;
    const Vec3<T> of_b = select(is_beside, foot * (1.0 / norm(foot)), select(is_high, high.point, low.point));
    return {a_at, select(is_beside, T(kAtFoot), select(is_high, high_at, low_at)),
            distance_rank(point, of_b)};
  }

  // Adds a place to the open interval, or starts one there.
  GEOARC_INLINE void extend(const MaskOf<T>& lanes, const Nearest& place) {
    if (bits(lanes) == 0) return;
    const MaskOf<T> starts = lanes & !is_open_;
    hand_over(starts & has_interval_);
    const MaskOf<T> is_least = starts | (lanes & (place.rank < interval_.rank - kSteadyNoise));
    interval_ = {select(starts, place.a_at, interval_.from),   select(lanes, place.a_at, interval_.to),
                 select(is_least, place.rank, interval_.rank), select(is_least, place.a_at, interval_.a_at),
                 select(is_least, place.b_at, interval_.b_at), select(starts, last_out_, interval_.before),
                 select(starts, T(1.0), interval_.after)};
    is_open_ = is_open_ | lanes;
    has_interval_ = has_interval_ | lanes;
  }

  GEOARC_INLINE void hand_over(const MaskOf<T>& lanes) const {
    if (bits(lanes) != 0) found_(bits(lanes), interval_);
  }

  const SteadyArc<T>&a_, &b_;
  const Range& range_;
  const Found& found_;
  ArcInterval<T> interval_{};
  T last_out_ = 0.0;
  MaskOf<T> is_open_{}, has_interval_{};
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
