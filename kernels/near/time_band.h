// Which places of two arcs count together. In the square of their two fractions, those whose times differ by
// at most max_dt form a band, which is cut into trapezoids.
#pragma once

#include "kernels/simd/lanes.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A fraction that changes steadily as a parameter goes from 0 to 1.
template <class T>
struct Ramp {
  T from, to;

  GEOARC_INLINE T change() const { return to - from; }
  GEOARC_INLINE T at(const T& parameter) const {
    return select(parameter == 1.0, to, fma(parameter, change(), from));
  }
  GEOARC_INLINE Ramp part(const T& start, const T& end) const { return {at(start), at(end)}; }
};

// At each parameter, A's place at the fraction `a` counts with B's from `low` to `high`. A trapezoid has a
// parameter of its own because a fraction of an arc of hours is too coarse to tell where a fast, brief one
// is.
template <class T>
struct Trapezoid {
  Ramp<T> a, low, high;

  GEOARC_INLINE Trapezoid part(const T& start, const T& end) const {
    return {a.part(start, end), low.part(start, end), high.part(start, end)};
  }
  GEOARC_INLINE MaskOf<T> is_wide() const { return (low.from < high.from) | (low.to < high.to); }
};

// The times at an arc's start and end, which may be in either order.
template <class T>
struct ArcTimes {
  T start, end;

  GEOARC_INLINE T from() const { return min(start, end); }
  GEOARC_INLINE T until() const { return max(start, end); }
  // A fraction of its duration as one of its length.
  GEOARC_INLINE T along(const T& fraction) const { return select(end < start, 1.0 - fraction, fraction); }
};

// Requires arcs whose times come within max_dt. An arc of no duration is at all its places at once.
template <class T>
class TimeBand {
 public:
  static constexpr int kTrapezoids = 3;

  GEOARC_INLINE TimeBand(const ArcTimes<T>& a, const ArcTimes<T>& b, double max_dt)
      : a_(a),
        b_(b),
        duration_(a.until() - a.from()),
        latest_{(b.from() - a.from()) - max_dt, (b.until() - a.from()) - max_dt},
        earliest_{(b.from() - a.from()) + max_dt, (b.until() - a.from()) + max_dt} {}

  // In their order along A. The middle one always counts, and the others in the lanes of `has_extent`.
  GEOARC_INLINE Trapezoid<T> trapezoid(int nth, MaskOf<T>& has_extent) const {
    const T from = corner_time(nth);
    const T to = corner_time(nth + 1);
    has_extent = from != to;
    const auto of_a = [&](const T& time, double at_once) {
      return select(duration_ > 0.0, a_.along(time / duration_), T(at_once));
    };
    const auto low = [&](const T& time) { return b_.along(fraction(earliest_, time, 0)); };
    const auto high = [&](const T& time) { return b_.along(fraction(latest_, time, 1)); };
    return {{of_a(from, 0), of_a(to, 1)},
            {min(low(from), high(from)), min(low(to), high(to))},
            {max(low(from), high(from)), max(low(to), high(to))}};
  }

 private:
  // Times count from the start of A's.
  GEOARC_INLINE T corner_time(int nth) const {
    const auto in_order_of_time = [&](int n) {
      if (n == 0 || n == 3) return n == 0 ? latest_.from : earliest_.to;
      return n == 1 ? min(latest_.to, earliest_.from) : max(latest_.to, earliest_.from);
    };
    const T time = select(a_.end < a_.start, in_order_of_time(3 - nth), in_order_of_time(nth));
    return min(max(time, T(0.0)), duration_);
  }

  static GEOARC_INLINE T fraction(const Ramp<T>& span, const T& time, double at_once) {
    return select(span.change() > 0.0, min(max((time - span.from) / span.change(), T(0.0)), T(1.0)),
                  T(at_once));
  }

  ArcTimes<T> a_, b_;
  T duration_;
  // When the latest and the earliest of B's places that count are at B's start and at its end.
  Ramp<T> latest_, earliest_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
