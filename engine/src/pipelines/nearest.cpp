#include <cmath>
#include <numbers>

#include "engine/src/nearest_job.h"
#include "engine/src/pipelines/feet.h"
#include "engine/src/pipelines/hits.h"
#include "engine/src/pipelines/tree.h"
#include "kernels/index/curve_key.h"
#include "kernels/nearest/shortlist.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

Search search_of(const IndexedLines& target, const NearestJob& job) {
  const double radius_m = job.options.sphere.radius_m;
  const double half = std::min(job.options.within_m / radius_m, std::numbers::pi) / 2;
  return {target.tree.view(),   target.layer.view(),
          job.points.unit,      {2 * std::sin(half) + kRoughError, -2 * std::cos(half) + kRoughError},
          job.options.within_m, radius_m};
}

struct Keyed {
  std::uint64_t key;
  std::uint32_t point;
};

// Along the curve, so that consecutive points visit the same nodes.
Buffer<Errand> errands_for(Executor& exec, const PointsView& points, NodeId root) {
  constexpr int kKeyBits = 40;  // Cells of 40 m.
  const auto keys = exec.allocate<Keyed>(points.count);
  auto errands = exec.allocate<Errand>(points.count);
  Keyed* const keyed = keys.data();
  Errand* const sorted = errands.data();
  exec.for_each(
      lane_groups(points.count), GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, points.count);
        Lanes lon;
        Lanes lat;
        gather_pairs([&](int i) { return &points.coordinates[group.item(i)].lon; }, lon, lat);
        const auto grid = convert<std::int32_t>(rough_vector(lon, lat, points.unit) * double{kGridPerRadius});
        for (int i = 0; i < group.count; ++i) {
          keyed[group.item(i)] = {curve_key(lane(grid, i)) >> (kCurveKeyBits - kKeyBits),
                                  static_cast<std::uint32_t>(group.item(i))};
        }
      });
  exec.sort(
      std::span(&keys, 1),
      GEOARC_LAMBDA(const Keyed& item) {
        return SortKey{item.key, 0};
      },
      {.major = kKeyBits, .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const Keyed& item) {
        sorted[rank] = {points.coordinates[item.point], item.point, root, INFINITY};
      });
  exec.end_stage("sort points");
  return errands;
}

// Slabs shorten only long walks, as among long or parallel arcs. A sample of the points shows if there are
// any.
bool slabs_would_pay(Executor& exec, const Search& search, const Buffer<Errand>& all_errands,
                     std::size_t runs) {
  constexpr int kUsualSteps = 256;
  constexpr int kMostSteps = 1024;
  constexpr std::size_t kStepsPerSlab = 8;  // That take as long as fitting one.
  const std::size_t count = all_errands.size();
  if (count * kMostSteps < runs * kStepsPerSlab) return false;
  const std::size_t stride = std::max<std::size_t>(count / 64, 16);
  const Errand* const errands = all_errands.data();
  const std::uint64_t excess = exec.reduce(
      count / stride, std::uint64_t{0}, GEOARC_LAMBDA(std::size_t sample) {
        Walk::Stack stack;
        Walk walk(search, errands[sample * stride], kMostSteps, stack);
        while (const Run* run = walk.next_run()) walk.narrow_to(walk.ranks(*run).least_at_most());
        return static_cast<std::uint64_t>(max(kMostSteps - kUsualSteps - walk.steps_left(), 0));
      });
  return excess * stride > runs * kStepsPerSlab;
}

struct Hint {
  const Run* run;
};

// A walk is far shorter if it starts from a neighbour's answer. The first point of each stretch scouts for
// the others, and a thread that takes several passes each one's answer on to the next.
struct MakeShortlists {
  static constexpr std::size_t kStretch = Executor::kRunOfItems > 16 ? Executor::kRunOfItems : 16;

  Search search;
  Errand* errands;  // Each gets its final reach, and kDone unless it is left to find_hits().
  std::size_t count;
  Shortlist* lists;
  Hint* hints;  // One for each stretch.
  int steps;
  bool scouts;

  static constexpr NodeId kDone = ~NodeId{0};

  std::size_t size() const { return ceil_div(count, scouts ? kStretch : Executor::kRunOfItems); }

  GEOARC_INLINE void operator()(std::size_t work_item) const {
    const std::size_t first = work_item * (scouts ? kStretch : Executor::kRunOfItems);
    const std::size_t end = min(first + (scouts ? 1 : Executor::kRunOfItems), count);
    const Run* hint = scouts ? nullptr : hints[first / kStretch].run;
    for (std::size_t i = first + (!scouts && first % kStretch == 0 ? 1 : 0); i < end; ++i) {
      const Errand errand = errands[i];
      if (make_shortlist(search, errand, steps, hint, lists[i], errands[i].reach)) errands[i].node = kDone;
    }
    if (scouts) hints[work_item].run = hint;
  }
};

struct Decide {
  Search search;
  const Errand* errands;
  const Shortlist* lists;
  std::size_t count;
  Hit* hits;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    Hit best[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      best[i] = {errands[group.item(i)].point, 0, {kNoVertex, 0}, search.within_m};
    }
    for (int place = 0; place < kShortlistSize; ++place) {
      const auto arc_of = [&](int i) { return lists[group.item(i)].arcs[place]; };
      FootInputs inputs;
      bool has_arcs = false;
      for (int i = 0; i < kLanes; ++i) {
        inputs.set(i, &errands[group.item(i)].at, search.lines, arc_of(i));
        has_arcs = has_arcs || arc_of(i).vertex != kNoVertex;
      }
      if (!has_arcs) break;
      const Lanes distance_m = distances_m(search, inputs);
      for (int i = 0; i < kLanes; ++i) {
        if (arc_of(i).vertex != kNoVertex) best[i].yield_to(arc_of(i), lane(distance_m, i));
      }
    }
    for (int i = 0; i < group.count; ++i) hits[best[i].point] = best[i];
  }
};

// The points whose shortlists overflowed, or whose walks were cut short.
void settle_crowded(Executor& exec, const Search& search, const PointsView& points,
                    const Buffer<Errand>& all_errands, Hit* hits) {
  const Errand* const errands = all_errands.data();
  Queue<Errand> crowded;
  crowded.make_room(exec, all_errands.size() / 16);
  exec.emit(
      all_errands.size(),
      GEOARC_LAMBDA(std::size_t i, const Sink<Errand>& sink) {
        if (errands[i].node != MakeShortlists::kDone) sink.push(errands[i]);
      },
      crowded);
  if (crowded.size == 0) return;
  const Buffer<Hit> found = find_hits(exec, search, points, crowded.take(), false);
  const Hit* const winners = found.data();
  exec.for_each(
      found.size(), GEOARC_LAMBDA(std::size_t i) { hits[winners[i].point] = winners[i]; });
}

Buffer<Hit> nearest_hits(Executor& exec, const Search& search, const PointsView& points,
                         const Buffer<Errand>& errands) {
  const std::size_t count = points.count;
  const auto lists = exec.allocate<Shortlist>(count);
  const auto hints = exec.allocate<Hint>(ceil_div(count, MakeShortlists::kStretch));
  const int steps = static_cast<int>(exec.longest_walk());
  for (const bool scouts : {true, false}) {
    const MakeShortlists pass{search, errands.data(), count, lists.data(), hints.data(), steps, scouts};
    exec.for_each(pass.size(), pass, scouts ? 32 : 1);
  }
  exec.end_stage("walk the tree");
  auto hits = exec.allocate<Hit>(count);
  exec.for_each(lane_groups(count), Decide{search, errands.data(), lists.data(), count, hits.data()},
                kHeavyGrain);
  settle_crowded(exec, search, points, errands, hits.data());
  return hits;
}

Buffer<Hit> no_hits(Executor& exec, std::size_t count) {
  auto buffer = exec.allocate<Hit>(count);
  Hit* const hits = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        hits[i] = {static_cast<std::uint32_t>(i), 0, {kNoVertex, 0}, 0};
      });
  return buffer;
}

Buffer<Hit> hits_of(Executor& exec, const PointsView& points, IndexedLines& target, const NearestJob& job) {
  if (points.count == 0) return {};
  if (target.tree.empty()) return no_hits(exec, job.each_feature ? 0 : points.count);
  const Buffer<Errand> errands = errands_for(exec, points, target.tree.view().root);
  if (!target.tree.has_slabs() &&
      slabs_would_pay(exec, search_of(target, job), errands, target.tree.run_count())) {
    target.tree.add_slabs(exec, target.layer.view());
  }
  const Search search = search_of(target, job);
  Buffer<Hit> hits = job.each_feature ? find_hits(exec, search, points, errands, true)
                                      : nearest_hits(exec, search, points, errands);
  exec.end_stage("choose arcs");
  return hits;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Feet run_nearest(Exec& exec, const NearestJob& job) {
  const PointLayer points(exec, job.points, 0);
  points.check(exec);
  IndexedLines target = indexed(exec, job.lines, 1);
  const Buffer<Hit> hits = hits_of(exec, points.view(), target, job);
  return feet_of(exec, points.view(), target.layer.view(), hits, job.options);
}

template Feet run_nearest(Executor&, const NearestJob&);

}  // namespace geoarc
