// Picks the search that suits a job. All give the same rows where more than one would.
#include "engine/src/ops/near/pipeline/hits.h"
#include "engine/src/ops/nearest/pipeline/feet.h"
#include "engine/src/ops/nearest/pipeline/in_zones.h"
#include "engine/src/ops/nearest/pipeline/nearest_arcs.h"
#include "engine/src/runtime/pipeline/scans.h"
#include "engine/src/runtime/slice.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// A point keeps one empty hit if it has no other.
Buffer<Hit> without_empty_hits(Executor& exec, const Buffer<Hit>& all, std::uint32_t k) {
  const Hit* const hits = all.data();
  return kept_in_order(
      exec, all, GEOARC_LAMBDA(std::size_t i) { return hits[i].arc.vertex != kNoVertex || i % k == 0; });
}

Feet nearest_to_points(Executor& exec, const NearestJob& job) {
  const NearJob& search = job.search;
  const Lines& a = search.a.lines();
  const FeatureRange wanted = search.only.value_or(Features(a).all());
  const auto first = static_cast<std::uint32_t>(wanted.first);
  std::optional<IndexedLines> target;
  std::optional<LoadedPoints> loaded;
  PointsView points{};
  if (search.b == nullptr) {
    target = indexed(exec, search.a, 0);
    points = {target->layer.view().vertices + first, static_cast<std::size_t>(wanted.end - first), a.unit};
  } else {
    loaded.emplace(exec, Points{a.vertices, a.unit}, 0).check(exec);
    points = {loaded->view().coordinates + first, static_cast<std::size_t>(wanted.end - first), a.unit};
  }
  const std::int64_t first_point = search.a_base + first;
  if (search.b != nullptr && search.has_zones(*search.b)) {
    IndexedZones zones = indexed_zones(exec, *search.b, 1);
    const auto find_arcs = [&](const PointsView& some, double within_m) {
      return nearest_arcs(exec, some, 0, zones.rings, job, within_m);
    };
    const Buffer<Hit> hits = hits_among_zones(exec, points, zones, job, find_arcs);
    Feet feet = feet_of(exec, points, first_point, zones.rings.layer.view(), hits, job);
    keep_zones(exec, *search.b, zones);
    return feet;
  }
  if (!target) target = indexed(exec, *search.b, 1);
  Buffer<Hit> hits = nearest_arcs(exec, points, first, *target, job, search.options.within_m);
  if (job.k > 1) hits = without_empty_hits(exec, hits, job.k);
  return feet_of(exec, points, first_point, target->layer.view(), hits, job);
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Feet run_nearest(Exec& exec, const NearestJob& job) {
  const NearJob& search = job.search;
  const bool is_for_points = search.a_chords == nullptr && !search.is_timed() && has_one_point_each(search.a);
  const bool has_zones = search.b != nullptr && search.has_zones(*search.b);
  if (is_for_points && !job.each_feature && (job.k == 1 || !has_zones)) return nearest_to_points(exec, job);

  NearQuery query(exec, search, job.each_feature ? NearGoal::kPasses : NearGoal::kLeastDistances);
  const NearView view = query.view();
  Feet feet = is_for_points && job.each_feature
                  ? feet_of(exec, {view.a.vertices, view.a.vertex_count, view.a.unit}, search.a_base, view.b,
                            find_hits(exec, query), job)
                  : feet_of(exec, view.b, nearest_passes(exec, query, job), job);
  query.finish(exec);
  return feet;
}

template Feet run_nearest(Executor&, const NearestJob&);

}  // namespace geoarc
