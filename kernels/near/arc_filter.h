// From two runs to the pairs of their arcs that matter. A pair in range does not matter if it can neither
// lengthen a stretch that is known to be in range, nor hold that stretch's least distance.
#pragma once

#include "kernels/executor/buffer.h"
#include "kernels/index/node_pairs.h"
#include "kernels/near/arc_probe.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Fractions of one arc of A between which it is surely in range of one feature of B. Unless they are the
// arc's ends they fall a little short, so each entry and exit is still found from its own pair of arcs.
struct KnownStretch {
  double from = HUGE_VAL, to = -HUGE_VAL;
  double least = HUGE_VAL;  // The least distance of its pass is at most this chord.

  GEOARC_INLINE bool is_empty() const { return from > to; }
  GEOARC_INLINE bool is_whole() const { return from == 0 && to == 1; }
};

// Where the filter's findings go.
struct NearSinks {
  const Sink<ArcPair>& pairs;
  const Sink<Interval>& intervals;
};

// One arc of A against the runs or nodes of one feature of B, one after another.
class ArcFilter {
 public:
  GEOARC_INLINE ArcFilter(const NearView& view, const RoughRun& a, int index, const KnownStretch& known,
                          const NearSinks& sinks)
      : view_(view),
        sinks_(sinks),
        probe_(view, a, index),
        arc_(a.run.first + index),
        part_(a.run.part),
        reach_(view.reach(a.run.part)),
        sure_reach_(view.distortion.surely_within(reach_)),
        known_(known) {}

  GEOARC_INLINE const KnownStretch& known() const { return known_; }

  // Hands on the pairs that matter, with these of B's arcs. Returns whether one of them surely meets. A few
  // pairs cost less than finding out which of them matter, unless that can rule out more runs.
  GEOARC_KERNEL bool visit(const RoughRun& b, unsigned arcs, bool has_more_runs = false) {
    constexpr int kEnoughToCompare = 3;
    const Gaps gaps = probe_.gaps(b);
    unsigned wanted = bits(gaps.lower <= reach_) & arcs;
    if (wanted == 0) return false;
    if (least(gaps.furthest) <= sure_reach_) known_ = {0, 1, known_.least};
    const bool compares = has_more_runs || count_bits(wanted) >= kEnoughToCompare || known_.from < known_.to;
    if (compares && !known_.is_whole())
      extend(probe_.surely_in_range(Balls::of_vertices(b), sure_reach_), 0xff, b.run.part);
    if (compares && !known_.is_empty()) {
      // The arcs that are in range of nothing but the known stretch.
      Doubles8::Mask is_known = gaps.lower < HUGE_VAL;
      for_each_rest([&](const ArcProbe& rest) {
        is_known =
            is_known & ((rest.lower_bounds(b) > reach_) | !rest.is_timely(b.times.from(), b.times.until()));
      });
      known_.least =
          min(known_.least, view_.distortion.rival(least(select(is_known, gaps.upper, Doubles8(HUGE_VAL)))));
      wanted &= ~bits(is_known & (gaps.lower > known_.least));
    }
    if (!view_.is_timed()) wanted = counted_arcs(view_.b, b.run, wanted, bits(!b.arcs.has_direction()));
    if (wanted == 0) return false;
    const bool meets = view_.distortion.rival(least(gaps.upper)) == 0 ||
                       starts_at_vertex_of(b.run, wanted & bits(gaps.lower <= 0.0));
    for (ArcPair* out = sinks_.pairs.claim(count_bits(wanted)); out != nullptr && wanted != 0;
         wanted &= wanted - 1)
      *out++ = {arc_, b.run.first + lowest_bit(wanted), part_, b.run.part};
    return meets;
  }

  // For some nodes of a family: at most the chord to each, or infinity for those that do not matter.
  GEOARC_KERNEL Doubles8 bounds(const TreeView& tree, std::uint32_t family, unsigned lanes,
                                std::uint32_t b_part) {
    const Balls balls = Balls::of_nodes(tree, family);
    Doubles8 lower;
    unsigned matters = in_range(probe_, tree, family, balls, lanes, lower);
    if (!known_.is_whole() && matters != 0)
      extend(probe_.surely_in_range(balls, sure_reach_), matters, b_part);
    unsigned is_needless = matters & bits(lower > known_.least);
    for_each_rest([&](const ArcProbe& rest) {
      Doubles8 unused;
      if (is_needless != 0) is_needless &= ~in_range(rest, tree, family, balls, is_needless, unused);
    });
    matters &= ~is_needless;
    return Doubles8::from([&](int i) { return (matters >> i & 1U) != 0 ? lower[i] : HUGE_VAL; });
  }

  // Hands on the known stretch.
  GEOARC_INLINE void finish(std::uint32_t b_part) const {
    if (known_.from >= known_.to || !view_.has_stretches(part_)) return;
    const Line line = view_.a.line(part_);
    sinks_.intervals.push(mere_interval(view_.b.feature_of(b_part), along_arc(line, arc_, known_.from),
                                        along_arc(line, arc_, known_.to)));
  }

 private:
  // Calls f(probe) for what the arc has before the known stretch, and after it.
  template <class F>
  GEOARC_INLINE void for_each_rest(const F& f) const {
    for (int side = 0; side < 2 && !known_.is_empty(); ++side) {
      if (side == 0 ? known_.from > 0 : known_.to < 1)
        f(probe_.part(side == 0 ? 0 : known_.to, side == 0 ? known_.from : 1));
    }
  }

  // Which of these nodes of a family may be in range of a probe. `lower` gets at most the chord to each.
  GEOARC_KERNEL unsigned in_range(const ArcProbe& probe, const TreeView& tree, std::uint32_t family,
                                  const Balls& balls, unsigned lanes, Doubles8& lower) const {
    lower = probe.lower_bounds(balls);
    lanes &= bits((lower <= reach_) & probe.is_timely(balls.from, balls.until));
    if (tree.hull_sizes == nullptr) return lanes;
    const Doubles8 of_hulls = Doubles8::from([&](int i) {
      return (lanes >> i & 1U) != 0 && has_hull(tree, 8 * family + i)
                 ? probe.lower_bound(tree, 8 * family + i, reach_)
                 : 0;
    });
    lower = max(lower, of_hulls);
    return lanes & bits(lower <= reach_);
  }

  // As the arcs of a shared border do.
  GEOARC_INLINE bool starts_at_vertex_of(const Run& b, unsigned arcs) const {
    for (; arcs != 0; arcs &= arcs - 1) {
      if (view_.starts_at_end_of(arc_, b.first + lowest_bit(arcs), b.vertices > 1)) return true;
    }
    return false;
  }

  // Adds the intervals that join the known stretch. If there are only others, the widest takes its place.
  GEOARC_KERNEL void extend(const Fractions& sure, unsigned lanes, std::uint32_t b_part) {
    lanes &= bits(sure.from <= sure.to);
    const auto joining = [&] { return lanes & bits((sure.from <= known_.to) & (sure.to >= known_.from)); };
    if (lanes != 0 && joining() == 0) {
      finish(b_part);
      int widest = lowest_bit(lanes);
      for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
        const int i = lowest_bit(rest);
        if (sure.to[i] - sure.from[i] > sure.to[widest] - sure.from[widest]) widest = i;
      }
      known_ = {sure.from[widest], sure.to[widest], HUGE_VAL};
    }
    for (unsigned joins = 0; (joins = joining()) != 0; lanes &= ~(joins & -joins)) {
      known_.from = min(known_.from, sure.from[lowest_bit(joins)]);
      known_.to = max(known_.to, sure.to[lowest_bit(joins)]);
    }
  }

  const NearView& view_;
  const NearSinks& sinks_;
  ArcProbe probe_;
  VertexIndex arc_;
  std::uint32_t part_;
  double reach_, sure_reach_;
  KnownStretch known_;
};

// What is known of a part of A before any search: one without stretches is all one pass, if it has any.
GEOARC_INLINE KnownStretch known_at_first(const NearView& view, std::uint32_t a_part) {
  return view.has_stretches(a_part) ? KnownStretch() : KnownStretch{0, 1, HUGE_VAL};
}

// Each arc of one run against another run. What is known at an arc's end carries over to the next.
GEOARC_KERNEL void filter_runs(const NearView& view, const Run& a_run, const Run& b_run,
                               const NearSinks& sinks) {
  const RoughRun a(view.a, view.a_times, a_run);
  const RoughRun b(view.b, view.b_times, b_run);
  const KnownStretch at_first = known_at_first(view, a_run.part);
  KnownStretch known = at_first;
  for (int index = 0; index < count_bits(arc_lanes(a_run)); ++index) {
    ArcFilter filter(view, a, index, known, sinks);
    const bool meets = filter.visit(b, arc_lanes(b_run));
    filter.finish(b_run.part);
    // After a contact, nothing can be the earliest of the least.
    const double least = meets && filter.known().is_whole() ? -1 : filter.known().least;
    known = filter.known().to == 1 ? KnownStretch{0, at_first.is_whole() ? 1.0 : 0.0, least} : at_first;
  }
}

// At one moment, an arc has only the few others of its time, so their moving balls are filter enough.
GEOARC_KERNEL void filter_runs_at_one_moment(const NearView& view, const Run& a_run, const Run& b_run,
                                             const Sink<ArcPair>& pairs) {
  const Motions a = motions_of_arcs(rough_points(view.a, a_run), times_of(view.a_times, a_run));
  const Motions b = motions_of_arcs(rough_points(view.b, b_run), times_of(view.b_times, b_run));
  const Octet<float> margin = static_cast<float>(view.reach(a_run.part) * kGridPerRadius);
  std::uint64_t found = 0;
  for (unsigned rest = timely(a.from, a.until, least(b.from), greatest(b.until), 0) & arc_lanes(a_run);
       rest != 0; rest &= rest - 1) {
    const Motion arc = lane(a, lowest_bit(rest));
    const unsigned lanes =
        timely(b.from, b.until, arc.from, arc.until, 0) & may_come_within(arc, b, margin, 0);
    found |= std::uint64_t{lanes & arc_lanes(b_run)} << 8 * lowest_bit(rest);
  }
  if (found == 0) return;
  for (ArcPair* out = pairs.claim(count_bits(found)); out != nullptr && found != 0; found &= found - 1)
    *out++ = {a_run.first + lowest_bit(found) / 8, b_run.first + lowest_bit(found) % 8, a_run.part,
              b_run.part};
}

struct FilterRunPairs {
  NearView view;
  const Run *a_runs, *b_runs;
  const NodePair* pairs;
  std::size_t count;
  bool one_tree;  // Then the earlier run is A.

  GEOARC_INLINE void operator()(std::size_t i, const Sink<ArcPair>& arc_pairs,
                                const Sink<Interval>& intervals) const {
    const Run a = a_runs[pairs[i].a];
    const Run b = b_runs[pairs[i].b];
    const bool exchanges = one_tree && b.first < a.first;
    if (view.max_dt == 0)
      return filter_runs_at_one_moment(view, exchanges ? b : a, exchanges ? a : b, arc_pairs);
    filter_runs(view, exchanges ? b : a, exchanges ? a : b, {arc_pairs, intervals});
  }

  // For the CPU: the runs of a later pair, and the vertices of a nearer one.
  GEOARC_INLINE void look_ahead(std::size_t i) const {
    const NodePair later = pairs[min(i + 6, count - 1)];
    const NodePair next = pairs[min(i + 2, count - 1)];
    prefetch(a_runs + later.a);
    prefetch(b_runs + later.b);
    prefetch_run(view.a, view.a_times, a_runs[next.a]);
    prefetch_run(view.b, view.b_times, b_runs[next.b]);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
