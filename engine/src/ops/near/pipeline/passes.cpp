#include "engine/src/ops/near/pipeline/passes.h"

#include "engine/src/ops/near/pipeline/arc_search.h"
#include "engine/src/ops/near/pipeline/insides.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/pipeline/scans.h"
#include "geoarc/error.h"
#include "kernels/near/approach.h"
#include "kernels/near/find_intervals.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

std::vector<Buffer<Interval>> find_intervals(Executor& exec, NearQuery& query) {
  const NearView view = query.view();
  Findings<Interval> found(exec);
  const auto keep = [&](Executor& worker, const Buffer<Interval>& intervals) {
    worker.emit(ceil_div(intervals.size(), JoinNeighbours::kBlock),
                JoinNeighbours{intervals.data(), intervals.size()}, found.queue(worker, intervals.size()));
  };
  find_arc_pairs(exec, query,
                 [&](Executor& worker, const Buffer<ArcPair>& pairs, const Buffer<Interval>& known) {
                   Queue<Interval> fresh;
                   fresh.make_room(worker, std::bit_ceil(pairs.size() + 16));
                   if (view.sphere.flattening == 0) {
                     worker.emit(lane_groups(pairs.size()),
                                 FindIntervals<false>{view, pairs.data(), pairs.size()}, fresh);
                   } else {
                     worker.emit(lane_groups(pairs.size()),
                                 FindIntervals<true>{view, pairs.data(), pairs.size()}, fresh);
                   }
                   keep(worker, fresh.take());
                   keep(worker, known);
                   worker.end_stage("find intervals");
                 });
  std::vector<Buffer<Interval>> all = found.take();
  for (const Buffer<Interval>& more : starts_inside(exec, query)) all.push_back(more);
  return all;
}

struct IntervalKey {
  int vertex_bits;

  GEOARC_INLINE SortKey operator()(const Interval& interval) const {
    return {std::uint64_t{interval.feature} << vertex_bits | interval.from_vertex,
            same_bits<std::uint64_t>(interval.from_fraction + 0.0)};
  }
};

// How far along A the intervals of a feature have come.
struct Reached {
  std::uint32_t feature;
  VertexIndex vertex;
  double fraction;

  GEOARC_INLINE Along place() const { return {vertex, fraction}; }
  GEOARC_INLINE bool is_in_group_of(const Reached& other) const { return feature == other.feature; }
  GEOARC_INLINE bool beats(const Reached& other) const { return other.place() < place(); }
};

struct StartsPass {
  LinesView lines;
  const double* times;  // A's, or null.
  const Interval* intervals;
  const Reached* reached;

  GEOARC_INLINE bool operator()(std::size_t i) const {
    if (i == 0 || reached[i - 1].feature != intervals[i].feature) return true;
    const Along exit = reached[i - 1].place();
    const Along entry = intervals[i].from();
    return exit < entry && !is_one_instant(exit, entry);
  }

 private:
  // A track that leaves the range and is back in no time has made one pass.
  GEOARC_INLINE bool is_one_instant(const Along& exit, const Along& entry) const {
    const auto has_time_of_vertex = [&](const Along& place) {
      return place.fraction == 0 || times[place.vertex] == times[place.vertex + 1];
    };
    return times != nullptr && times[exit.vertex] == times[entry.vertex] && has_time_of_vertex(exit) &&
           has_time_of_vertex(entry) && entry.vertex <= lines.line(lines.part_of(exit.vertex)).last;
  }
};

struct JoinedIntervals {
  Buffer<Interval> intervals;  // Sorted.
  Ranges passes;               // Its offsets count the passes that start before each interval.
  Buffer<PassSpan> spans;
};

JoinedIntervals join(Executor& exec, const NearQuery& query, std::vector<Buffer<Interval>> blocks) {
  const NearView view = query.view();
  const std::size_t count = total_size(blocks);
  if (count > UINT32_MAX) throw InputError("one feature is in range of others in over 4 billion places");
  const auto sorted = exec.allocate<Interval>(count);
  const auto reached_buffer = exec.allocate<Reached>(count);
  Interval* const intervals = sorted.data();
  Reached* const reached = reached_buffer.data();
  const int vertex_bits = std::bit_width(view.a.vertex_count);
  exec.sort(
      std::span<const Buffer<Interval>>(blocks), IntervalKey{vertex_bits},
      {.major = vertex_bits + static_cast<int>(std::bit_width(view.b.feature_count)), .minor = 62},
      GEOARC_LAMBDA(std::size_t rank, const Interval& interval) {
        intervals[rank] = interval;
        reached[rank] = {interval.feature, interval.to_vertex, interval.to_fraction};
      });
  blocks.clear();
  inclusive_scan(exec, reached_buffer, BetterInGroup());
  const Ranges passes = make_ranges(
      exec, count,
      StartsPass{view.a, query.a_times.empty() ? nullptr : query.a_times.data(), intervals, reached});
  const auto span_buffer = exec.allocate<PassSpan>(passes.items);
  PassSpan* const spans = span_buffer.data();
  const std::uint64_t* const before = passes.offsets.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        PassSpan& span = spans[before[i + 1] - 1];
        if (before[i + 1] != before[i]) {
          span.feature = intervals[i].feature;
          span.entry = intervals[i].from();
        }
        if (i + 1 == count || before[i + 2] != before[i + 1]) span.exit = reached[i].place();
      });
  exec.end_stage("join intervals");
  return {sorted, passes, span_buffer};
}

// An interval of a pass.
struct Ranked {
  std::uint32_t pass, interval;
  VertexIndex contact;  // Its arc of A, if that surely starts on B. Nothing later can then be the least.
  double rank;

  GEOARC_INLINE bool is_in_group_of(const Ranked& other) const { return pass == other.pass; }
  GEOARC_INLINE bool beats(const Ranked& other) const {
    return contact != other.contact ? contact < other.contact : rank < other.rank;
  }
};

// Those intervals of each pass that may hold its least distance.
Buffer<Ranked> candidates_in(Executor& exec, const JoinedIntervals& joined) {
  const std::size_t count = joined.intervals.size();
  const auto all_buffer = exec.allocate<Ranked>(count);
  const auto copy = exec.allocate<Ranked>(count);
  Ranked* const all = all_buffer.data();
  Ranked* const copies = copy.data();
  const Interval* const intervals = joined.intervals.data();
  const std::uint64_t* const before = joined.passes.offsets.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        const Interval& own = intervals[i];
        all[i] = copies[i] = {static_cast<std::uint32_t>(before[i + 1] - 1), static_cast<std::uint32_t>(i),
                              own.starts_on_b ? own.a : kNoVertex, own.rank};
      });
  const Buffer<Ranked> least_buffer = best_of_groups(exec, copy);
  const Ranked* const least = least_buffer.data();
  return kept_in_order(
      exec, all_buffer, GEOARC_LAMBDA(std::size_t i) {
        const Ranked& best = least[all[i].pass];
        return all[i].rank != HUGE_VAL && all[i].rank <= best.rank + kRankTolerance &&
               intervals[i].a <= best.contact;
      });
}

struct MeasureCandidates {
  NearView view;
  const Interval* intervals;
  const Ranked* candidates;
  std::size_t count;
  Approach* approaches;
  bool wants_sides;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const auto of = [&](int i) -> const Interval& { return intervals[candidates[group.item(i)].interval]; };
    std::uint32_t a_parts[kLanes];
    std::uint32_t b_parts[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      a_parts[i] = view.a.part_of(of(i).a);
      b_parts[i] = view.b.part_of(of(i).b);
    }
    const ArcEnds<Lanes> a = gather_ends(
        view.a, [&](int i) { return of(i).a; }, [&](int i) { return a_parts[i]; });
    const ArcEnds<Lanes> b = gather_ends(
        view.b, [&](int i) { return of(i).b; }, [&](int i) { return b_parts[i]; });
    const auto detail = [&](int nth) { return from_lanes<Lanes>([&](int i) { return of(i).detail[nth]; }); };
    const double radius_m = view.sphere.radius_m;
    const ArcApproach<Lanes> found =
        view.sphere.flattening != 0 ? geodesic_approach(view.sphere, a, b, detail(0), detail(1))
        : view.is_timed()           ? steady_approach(a, b, detail(0), detail(1), radius_m, wants_sides)
                                    : exact_approach(a, b, detail(0), detail(1), radius_m);
    for (int i = 0; i < group.count; ++i) {
      const auto place = [&](VertexIndex arc, std::uint32_t part, const LinesView& lines,
                             const ArcPlace<Lanes>& on) {
        return PlaceOnArc{arc, part, arc < lines.line(part).last ? lane(on.fraction, i) + 0.0 : 0,
                          coordinates_in(view.sphere.unit, lane(on.at, i))};
      };
      Approach approach{place(of(i).a, a_parts[i], view.a, found.a),
                        place(of(i).b, b_parts[i], view.b, found.b),
                        lane(found.distance_m, i),
                        lane(found.distance_m, i),
                        candidates[group.item(i)].pass,
                        of(i).inside,
                        static_cast<std::int8_t>(lane(found.side, i))};
      if (approach.inside != Inside::kNeither)
        put_inside(lane((approach.inside == Inside::kAInB ? a : b).start, i), approach);
      if (view.is_timed()) approach.rivalry = 0;  // All candidates are then equal, for all that can be told.
      // Where nothing exact has been measured since, all are in range.
      if (view.is_timed() || view.sphere.flattening != 0)
        approach.distance_m = min(approach.distance_m, view.within_m);
      approaches[group.item(i)] = approach;
    }
  }

 private:
  GEOARC_INLINE void put_inside(const Position<double>& start, Approach& approach) const {
    approach.a.at = approach.b.at = coordinates_in(view.sphere.unit, start);
    approach.a.fraction = approach.b.fraction = approach.distance_m = approach.rivalry = 0;
    approach.side = 0;
  }
};

}  // namespace

FoundPasses find_passes(Executor& exec, NearQuery& query, Sides sides) {
  const NearView view = query.view();
  JoinedIntervals joined = join(exec, query, find_intervals(exec, query));
  if (query.b_zones) {
    const Buffer<Interval> inside = stretches_inside(exec, query, joined.spans);
    if (!inside.empty()) joined = join(exec, query, {joined.intervals, inside});
  }
  const Buffer<Ranked> candidates = candidates_in(exec, joined);
  const auto measured = exec.allocate<Approach>(candidates.size());
  exec.for_each(lane_groups(measured.size()),
                MeasureCandidates{view, joined.intervals.data(), candidates.data(), measured.size(),
                                  measured.data(), sides == Sides::kNeeded},
                kHeavyGrain / 8);
  const Buffer<Approach> best = best_of_groups(exec, measured);
  // Only now is it certain whether a pass that grazes the range is in it.
  const Approach* const approaches = best.data();
  const double within_m = view.within_m;
  FoundPasses found{kept_in_order(
                        exec, best,
                        GEOARC_LAMBDA(std::size_t i) {
                          return approaches[i].distance_m <= within_m && approaches[i].distance_m != HUGE_VAL;
                        }),
                    joined.spans};
  exec.end_stage("least distances");
  return found;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
