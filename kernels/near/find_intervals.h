// From pairs of arcs to the intervals in which they are in range.
#pragma once

#include "kernels/executor/buffer.h"
#include "kernels/near/geodesic_range.h"
#include "kernels/near/records.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

template <bool kOnGeodesics>
struct FindIntervals {
  NearView view;
  const ArcPair* pairs;  // With times, theirs come within max_dt.
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Interval>& intervals) const {
    const LaneGroup group(group_index, count);
    const auto a_arc = [&](int i) { return pairs[group.item(i)].a; };
    const auto b_arc = [&](int i) { return pairs[group.item(i)].b; };
    const auto a_part = [&](int i) { return pairs[group.item(i)].a_part; };
    const auto b_part = [&](int i) { return pairs[group.item(i)].b_part; };
    const ArcEnds<Lanes> a_ends = gather_ends(view.a, a_arc, a_part);
    const ArcEnds<Lanes> b_ends = gather_ends(view.b, b_arc, b_part);
    const auto found = [&](unsigned lanes, const ArcInterval<Lanes>& interval) {
      write(pairs + group.first, lanes & group.used(), interval, intervals);
    };

    // Without times, all places of both arcs count together, as they do for two arcs of no duration.
    const TimeBand<Lanes> band(times_of(view.a, view.a_times, a_arc, a_part),
                               times_of(view.b, view.b_times, b_arc, b_part),
                               view.is_timed() ? view.max_dt : 0);
    if constexpr (kOnGeodesics) {
      const Spheroid body(view.sphere.flattening);
      const GeodesicArc<Lanes> a(body, a_ends.start, a_ends.end);
      const GeodesicArc<Lanes> b(body, b_ends.start, b_ends.end);
      run(GeodesicSweep<Lanes, decltype(found)>(a, b, view.within_m / view.sphere.radius_m, found), band);
    } else {
      const SteadyArc<Lanes> a(a_ends);
      const SteadyArc<Lanes> b(b_ends);
      run(RangeSweep<Lanes, decltype(found)>(a, b, view.range, found), band);
    }
  }

 private:
  template <class Sweep>
  GEOARC_INLINE void run(Sweep sweep, const TimeBand<Lanes>& band) const {
    const bool has_three = view.is_timed() && view.max_dt > 0;
    for (int nth = has_three ? 0 : 1; nth < (has_three ? 3 : 2); ++nth) {
      MaskOf<Lanes> has_extent;
      const Trapezoid<Lanes> trapezoid = band.trapezoid(nth, has_extent);
      sweep.add(nth == 1 ? !MaskOf<Lanes>{} : has_extent, trapezoid);
    }
    sweep.finish();
  }

  template <class ArcOf, class PartOf>
  static GEOARC_INLINE ArcTimes<Lanes> times_of(const LinesView& lines, const double* times,
                                                const ArcOf& arc_of, const PartOf& part_of) {
    if (times == nullptr) return {0.0, 0.0};
    return {from_lanes<Lanes>([&](int i) { return times[arc_of(i)]; }),
            from_lanes<Lanes>([&](int i) { return times[lines.line(part_of(i)).end_of(arc_of(i))]; })};
  }

  GEOARC_KERNEL void write(const ArcPair* first, unsigned lanes, const ArcInterval<Lanes>& found,
                           const Sink<Interval>& intervals) const {
    for (Interval* out = intervals.claim(count_bits(lanes)); out != nullptr && lanes != 0;
         lanes &= lanes - 1) {
      const int i = lowest_bit(lanes);
      const ArcPair& pair = first[i];
      const Line line = view.a.line(pair.a_part);
      const Along group{view.group_of(pair.a_part), 0};
      const bool is_grouped = group.vertex != kNoVertex;
      Interval interval = mere_interval(view.b.feature_of(pair.b_part),
                                        is_grouped ? group : along_arc(line, pair.a, lane(found.from, i)),
                                        is_grouped ? group : along_arc(line, pair.a, lane(found.to, i)));
      interval.a = pair.a;
      interval.b = pair.b;
      interval.starts_on_b = lane(found.from, i) == 0 &&
                             view.starts_at_end_of(pair.a, pair.b, pair.b < view.b.line(pair.b_part).last);
      interval.rank = lane(found.rank, i);
      interval.detail[0] = lane(view.is_timed() ? found.a_at : found.before, i);
      interval.detail[1] = lane(view.is_timed() ? found.b_at : found.after, i);
      *out++ = interval;
    }
  }
};

// The search finds a pass's intervals mostly one after another. Joining those leaves far fewer to sort. Two
// stay apart if either may hold the least distance of both.
struct JoinNeighbours {
  static constexpr std::size_t kBlock = 32;

  const Interval* intervals;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t block, const Sink<Interval>& joined) const {
    Interval open = intervals[block * kBlock];
    for (std::size_t i = block * kBlock + 1; i < min((block + 1) * kBlock, count); ++i) {
      const Interval next = intervals[i];
      const double worse = max(open.rank, next.rank);
      if (next.feature != open.feature || open.to() < next.from() || next.to() < open.from() ||
          (worse != HUGE_VAL && worse <= min(open.rank, next.rank) + kRankTolerance)) {
        joined.push(open);
        open = next;
        continue;
      }
      const Along from = next.from() < open.from() ? next.from() : open.from();
      const Along to = open.to() < next.to() ? next.to() : open.to();
      if (next.rank < open.rank) open = next;
      open.set_ends(from, to);
    }
    joined.push(open);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
