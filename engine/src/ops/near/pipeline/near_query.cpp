#include "engine/src/ops/near/pipeline/near_query.h"

#include "engine/src/runtime/pipeline/scans.h"
#include "engine/src/runtime/slice.h"
#include "kernels/ellipsoid/long_arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// A chord in radii as a margin for the walk. Boxes are padded by far more than any tolerance.
GEOARC_INLINE float margin_for(double chord) {
  return static_cast<float>(chord * (kGridPerRadius * (1 + 0x1p-22)));
}

// An ellipsoid's radii of curvature lie between those of its meridians at the equator and at the poles.
std::pair<double, double> radii_of(const Sphere& sphere) {
  const double polar = 1 - sphere.flattening;
  return std::minmax({polar * polar, 1 / polar});
}

// Along its geodesic a chord strays three times as far as sideways.
Distortion distortion_of(const Sphere& sphere) {
  if (sphere.flattening == 0) return {};
  const auto [least, greatest] = radii_of(sphere);
  return {greatest / least, 10 * kChordStray};
}

struct FirstRing {
  std::uint32_t feature;
  VertexIndex vertex;  // Or kNoVertex.

  GEOARC_INLINE bool is_in_group_of(const FirstRing& other) const { return feature == other.feature; }
  GEOARC_INLINE bool beats(const FirstRing& other) const { return vertex < other.vertex; }
};

}  // namespace

NearQuery::NearQuery(Executor& exec, const NearJob& near_job, NearGoal goal, const IndexedLines* indexed_b)
    : job(near_job),
      a_times(loaded_times(exec, job.a, job.options.a_times)),
      goal_(goal),
      are_points_(has_one_point_each(job.a) && has_one_point_each(job.searched())),
      range_(job.options.within_m / job.options.sphere.radius_m / radii_of(job.options.sphere).first +
             distortion_of(job.options.sphere).slack) {
  if (job.is_timed()) b_times = job.b != nullptr ? loaded_times(exec, *job.b, job.options.b_times) : a_times;
  const Features features(job.a.lines());
  const FeatureRange wanted = job.only.value_or(features.all());
  first_part = static_cast<std::uint32_t>(features.first_part(wanted.first));
  end_part = static_cast<std::uint32_t>(features.first_part(wanted.end));
  if (job.has_zones(job.a)) a_zones = indexed_zones(exec, job.a, 0);
  if (job.has_zones(job.searched())) b_zones = job.b != nullptr ? indexed_zones(exec, *job.b, 1) : a_zones;
  build_trees(exec, indexed_b);
  if (a_zones || (goal == NearGoal::kLeastDistances && !job.a.is_points())) find_groups(exec);
}

// A's tree has its stays, which are part of a pass. B's needs them only with times.
void NearQuery::build_trees(Executor& exec, const IndexedLines* indexed_b) {
  const auto loaded = [&](const Operand& operand, const std::optional<IndexedZones>& zones, int input) {
    if (zones) return zones->rings;
    if (operand.index() != nullptr) return indexed(exec, operand, input);
    return IndexedLines{LoadedLines(exec, operand.lines(), input), {}};
  };
  b = indexed_b != nullptr ? *indexed_b : loaded(job.searched(), b_zones, job.b != nullptr ? 1 : 0);
  const bool has_b_tree = job.is_timed()
                              ? has_timed_index(job.searched())
                              : indexed_b != nullptr || b_zones || job.searched().index() != nullptr;
  const auto build_b = [&](WantedRuns wanted) {
    if (has_b_tree) return;
    wanted.stays = job.is_timed();
    if (!wanted.stays) b.layer.index_repeats(exec);
    b.tree = Tree(exec, b.layer, {b_times.data(), *job.options.max_dt}, wanted);
  };
  const auto build_a = [&](WantedRuns wanted) {
    wanted.first_part = first_part;
    wanted.end_part = end_part;
    wanted.stays = true;
    a.tree = Tree(exec, a.layer, {job.is_timed() ? a_times.data() : nullptr, *job.options.max_dt}, wanted);
  };
  if (job.b == nullptr) {
    build_b({});
    a = b;
    const bool has_same_runs = !job.only && (job.is_timed() || has_only_points(job.a));
    if (!has_same_runs) build_a({});
    one_tree = has_same_runs && goal_ == NearGoal::kPasses;
    return;
  }
  // The tree that is less work goes first, and the other leaves out what is far from it.
  a = loaded(job.a, a_zones, 0);
  const float margin = rules(false).margin;
  if (has_b_tree || b.layer.view().vertex_count <= a.layer.view().vertex_count) {
    build_b({});
    build_a(runs_near(exec, b.tree, job.a.lines(), margin));
  } else {
    build_a({});
    build_b(runs_near(exec, a.tree, job.b->lines(), margin));
  }
}

void NearQuery::find_groups(Executor& exec) {
  const LinesView lines = a.layer.view();
  const RingOwner* const owners = goal_ == NearGoal::kPasses ? a_zones->owners.data() : nullptr;
  const auto first_buffer = exec.allocate<FirstRing>(lines.part_count);
  groups_ = exec.allocate<VertexIndex>(lines.part_count);
  FirstRing* const firsts = first_buffer.data();
  VertexIndex* const groups = groups_.data();
  exec.for_each(
      lines.part_count, GEOARC_LAMBDA(std::size_t part) {
        const bool is_grouped = lines.part_offsets[part + 1] > lines.part_offsets[part] &&
                                (owners == nullptr || owners[part].polygon != kNoPolygon);
        groups[part] = is_grouped ? static_cast<VertexIndex>(lines.part_offsets[part]) : kNoVertex;
        firsts[part] = {lines.feature_of(static_cast<std::uint32_t>(part)), groups[part]};
      });
  inclusive_scan(exec, first_buffer, BetterInGroup());
  exec.for_each(
      lines.part_count, GEOARC_LAMBDA(std::size_t part) {
        if (groups[part] != kNoVertex) groups[part] = firsts[part].vertex;
      });
}

void NearQuery::limit_reach(Executor& exec, const Buffer<double>& of_features) {
  reaches_ = of_features;
  if (a.tree.empty()) return;
  const auto buffer = exec.allocate<float>(a.tree.run_count());
  float* const margins = buffer.data();
  const Run* const runs = a.tree.view().runs;
  const NearView near = view();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t i) { margins[i] = margin_for(near.reach(runs[i].part)); });
  a.tree.add_margins(exec, margins);
}

void NearQuery::finish(Executor& exec) const {
  if (a_zones) keep_zones(exec, job.a, *a_zones);
  if (b_zones) keep_zones(exec, job.searched(), *b_zones);
}

NearView NearQuery::view() const {
  const NearOptions& options = job.options;
  return {a.layer.view(), b.layer.view(),  job.is_timed() ? a_times.data() : nullptr,
          b_times.data(), *options.max_dt, options.within_m,
          options.sphere, range_,          distortion_of(options.sphere),
          groups_.data(), reaches_.data()};
}

// No bound is tighter than a point's box or, at one moment, than a run's moving ball.
WalkRules NearQuery::rules(bool as_one_tree) const {
  const FeatureRule within_one =
      as_one_tree || goal_ != NearGoal::kPasses ? FeatureRule::kDifferent : FeatureRule::kEarlierInA;
  return {.features = job.b == nullptr ? within_one : FeatureRule::kAny,
          .max_dt = *job.options.max_dt,
          .margin = reaches_.empty() ? margin_for(2 * range_.half_sin) : 0,
          .only_boxes = *job.options.max_dt == 0 || are_points_};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
