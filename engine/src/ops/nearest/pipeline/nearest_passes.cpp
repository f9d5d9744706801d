#include "engine/src/ops/nearest/pipeline/nearest_passes.h"

#include <atomic>

#include "engine/src/ops/nearest/pipeline/nearest_arcs.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/slice.h"
#include "kernels/near/arc_probe.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Lowers a chord that several threads share, and returns it. Positive doubles order as their bits do.
GEOARC_INLINE double lower_shared(double& shared, double chord) {
#ifdef __CUDA_ARCH__
  const auto before =
      atomicMin(reinterpret_cast<unsigned long long*>(&shared), same_bits<unsigned long long>(chord));
  return min(same_bits<double>(before), chord);
#else
  const std::atomic_ref value(shared);
  double before = value.load(std::memory_order_relaxed);
  while (chord < before && !value.compare_exchange_weak(before, chord, std::memory_order_relaxed)) continue;
  return min(before, chord);
#endif
}

// Any k features that are within some distance of an arc show that its feature need look no further. This
// finds near ones for the first arc of each run. How near changes only the time that the search then takes.
struct FindReaches {
  NearView view;
  NearestSearch search;
  const Run* runs;
  std::size_t count;
  bool is_one_input;
  double* reaches;

  GEOARC_INLINE void operator()(std::size_t work_item) const {
    Candidate small_list[NearestSearch::kSmallList];
    Candidate* const items =
        search.big_lists != nullptr ? search.big_lists + work_item * search.list_size() : small_list;
    const std::size_t first = work_item * Executor::kRunOfItems;
    for (std::size_t i = first; i < min(first + Executor::kRunOfItems, count); ++i) {
      const std::uint32_t feature = view.a.feature_of(runs[i].part);
      Shortlist list(search, items, lower_shared(reaches[feature], 4), is_one_input ? feature : kNoFeature);
      const ArcProbe arc(view, RoughRun(view.a, view.a_times, runs[i]), 0);
      // A run of one arc may be long, so its walks start from several places.
      const int places = runs[i].vertices == 2 ? 4 : 1;
      for (int place = 0; place < places && list.reach() > 0; ++place) {
        const Vec3<double> point = arc.start() + (arc.end() - arc.start()) * (place / 3.0);
        walk(arc, Probe(point * (1 / norm(point))), list);
      }
      lower_shared(reaches[feature], view.distortion.rival(list.reach()));
    }
  }

 private:
  GEOARC_INLINE void walk(const ArcProbe& arc, const Probe& probe, Shortlist& list) const {
    const TreeView& tree = search.tree;
    const auto is_untimely = [&](NodeId node) {
      if (!view.is_timed()) return false;
      const Motions& family = tree.motions[node / 8];
      return !arc.is_timely(family.from[TreeView::lane_of(node)], family.until[TreeView::lane_of(node)]);
    };
    fill_shortlist(search, probe, list, is_untimely, [&](NodeId node) {
      const double chord = least(arc.gaps(RoughRun(view.b, view.b_times, tree.runs[node])).upper);
      list.add({chord, 0, tree.features != nullptr ? tree.first_feature(node) : 0, {node, 0}});
    });
  }
};

void limit_reach(Executor& exec, NearQuery& query, const NearestJob& job) {
  const NearView view = query.view();
  // On an ellipsoid each pair that is left costs far more, so a tight reach is worth a longer walk.
  const std::size_t enough_steps = view.sphere.flattening == 0 ? 128 : 8192;
  const std::size_t runs = query.a.tree.run_count();
  const std::size_t work_items = ceil_div(runs, Executor::kRunOfItems);
  const auto reaches = filled(exec, view.a.feature_count, 2 * view.range.half_sin);
  if (job.k > 1) query.b.tree.add_features(exec, view.b);
  Buffer<Candidate> big_lists;
  NearestSearch search = nearest_search(exec, query.b, job, work_items, big_lists);
  search.has_one_point_each = false;  // The walks from one arc may each find the same point.
  search.most_steps = static_cast<int>(std::min<std::size_t>(enough_steps * job.k, search.most_steps));
  exec.for_each(
      work_items,
      FindReaches{view, search, query.a.tree.view().runs, runs, job.search.b == nullptr, reaches.data()}, 1);
  query.limit_reach(exec, reaches);
  exec.end_stage("find reaches");
}

struct RankedApproach {
  std::uint32_t feature, approach;
  double distance_m;
};

// Approaches are numbered in the order of B's features already.
struct RankKey {
  GEOARC_INLINE SortKey operator()(const RankedApproach& item) const {
    const auto distance = same_bits<std::uint64_t>(item.distance_m);
    return {packed(item.feature, high_half(distance)), packed(low_half(distance), item.approach)};
  }
};

// The sorted approaches of one feature of A.
struct OfFeature {
  const RankedApproach* ranked;
  std::size_t count;

  GEOARC_INLINE std::size_t first(std::size_t feature) const {
    if (count == 0 || ranked[count - 1].feature < feature) return count;
    return group_start(count - 1, [&](std::size_t i) { return ranked[i].feature >= feature; });
  }
};

}  // namespace

ChosenApproaches nearest_passes(Executor& exec, NearQuery& query, const NearestJob& job) {
  if (!job.each_feature && !query.has_nothing()) limit_reach(exec, query, job);
  const Buffer<Approach> found = find_passes(exec, query, Sides::kNeeded).approaches;
  const auto unsorted = exec.allocate<RankedApproach>(found.size());
  const auto sorted = exec.allocate<RankedApproach>(found.size());
  RankedApproach* const items = unsorted.data();
  const Approach* const approaches = found.data();
  const LinesView lines = query.view().a;
  const bool each_feature = job.each_feature;
  exec.for_each(
      found.size(), GEOARC_LAMBDA(std::size_t i) {
        items[i] = {lines.feature_of(approaches[i].a.part), static_cast<std::uint32_t>(i),
                    each_feature ? 0 : approaches[i].distance_m};
      });
  exec.sort(std::span(&unsorted, 1), RankKey(), {.major = packed_bits(lines.feature_count), .minor = 64},
            StoreAtRank<RankedApproach>{sorted.data()});

  const FeatureRange wanted = job.search.only.value_or(Features(job.search.a.lines()).all());
  const auto first_feature = static_cast<std::size_t>(wanted.first);
  const OfFeature of{sorted.data(), sorted.size()};
  const std::uint64_t k = job.k;
  const Ranges counts = make_ranges(
      exec, wanted.end - wanted.first, GEOARC_LAMBDA(std::size_t i) {
        const std::uint64_t count = of.first(first_feature + i + 1) - of.first(first_feature + i);
        return each_feature ? count : min(max(count, std::uint64_t{1}), k);
      });
  const auto row_buffer = exec.allocate<ChosenApproach>(counts.items);
  ChosenApproach* const rows = row_buffer.data();
  const RangeWalk walk(counts);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t i, std::size_t nth, std::size_t row) {
          const std::size_t at = of.first(first_feature + i) + nth;
          const bool is_found = at < of.count && of.ranked[at].feature == first_feature + i;
          rows[row] = {static_cast<std::uint32_t>(first_feature + i),
                       is_found ? of.ranked[at].approach : kNoApproach};
        });
      },
      RangeWalk::kGrain);
  exec.end_stage("sort rows");
  return {found, row_buffer};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
