#include "engine/src/ops/area/pipeline/boundaries.h"

#include "kernels/overlay/edge_crossing.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

Boundaries::Boundaries(Executor& exec, const PolygonBatch& batch) : layer_(boundary_layer(exec, batch)) {
  add_points(exec, batch.whole.parallel_error_rad);
  exec.end_stage("unit vectors");
  sum_edges(exec);
  measure_features(exec);
  exec.end_stage("sum edges");
}

void Boundaries::add_points(Executor& exec, double parallel_error_rad) {
  const ExactVertices exact = layer_.exact();
  const std::size_t count = layer_.rings.view().vertex_count;
  points_ = exec.allocate<Vec3<Dd<double>>>(count);
  Vec3<Dd<double>>* const points = points_.data();
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        const Vec3<Dd<Lanes>> vectors =
            unit_vector(exact.gather<Lanes>([&](int i) { return group.item(i); }));
        for (int i = 0; i < group.count; ++i) points[group.first + i] = lane(vectors, i);
      },
      kHeavyGrain);
  if (parallel_error_rad == 0) return;
  parallels_ = exec.allocate<std::uint8_t>(count);
  std::uint8_t* const parallels = parallels_.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t edge) {
        parallels[edge] = bits(follows_parallel(exact[edge], exact[min(edge + 1, count - 1)],
                                                rounded(points[edge]), parallel_error_rad));
      });
}

void Boundaries::sum_edges(Executor& exec) {
  const BoundariesView all = view();
  const std::size_t count = all.rings.vertex_count;
  before_ = exec.allocate<FixedArea>(count + 1);
  FixedArea* const areas = before_.data();
  const std::size_t steps = count - min<std::size_t>(count, 1);
  exec.for_each(
      lane_groups(steps),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, steps);
        const auto edge = [&](int i) { return group.item(i); };
        const Dd<Lanes> area =
            edge_area(gather_vectors<Lanes>([&](int i) { return all.points + edge(i); }),
                      gather_vectors<Lanes>([&](int i) { return all.points + edge(i) + 1; }),
                      all.are_parallels<Lanes>(edge));
        for (int i = 0; i < group.count; ++i) areas[group.first + i] = to_fixed_area(lane(area, i));
      },
      kHeavyGrain);
  // The step from one ring to the next is no edge.
  exec.for_each(
      std::size_t{all.rings.part_count} + 1, GEOARC_LAMBDA(std::size_t ring) {
        if (ring == all.rings.part_count) {
          areas[count] = 0;
        } else if (all.rings.part_offsets[ring + 1] > all.rings.part_offsets[ring]) {
          areas[all.rings.part_offsets[ring + 1] - 1] = 0;
        }
      });
  exec.exclusive_scan(before_);
}

// The sum gives the smaller of the boundary's two sides, and the feature's rough area says whether that is
// meant.
void Boundaries::measure_features(Executor& exec) {
  const BoundariesView all = view();
  owners_ = exec.allocate<SignedOwner>(all.rings.part_count);
  areas_ = exec.allocate<Dd<double>>(all.rings.feature_count);
  SignedOwner* const owners = owners_.data();
  Dd<double>* const areas = areas_.data();
  const FeatureSide* const sides = layer_.sides.data();
  exec.for_each(
      all.rings.feature_count, GEOARC_LAMBDA(std::size_t index) {
        const auto feature = static_cast<std::uint32_t>(index);
        const Dd<double> smaller = less_whole_spheres(all.before[all.rings.first_vertex_of(feature + 1)] -
                                                      all.before[all.rings.first_vertex_of(feature)]);
        const bool is_larger =
            static_cast<int>(round_even(sides[feature].signed_spheres - smaller.hi)) % 2 != 0;
        const Dd<double> area = is_larger ? widen(1.0) - abs(smaller) : abs(smaller);
        areas[feature] = area.hi < kNoArea ? widen(0.0) : area;
        for (std::int64_t ring = all.first_ring_of(index); ring < all.first_ring_of(index + 1); ++ring)
          owners[ring] = {feature, (smaller.hi < 0) == is_larger ? 1 : -1};
      });
}

}  // namespace GEOARC_TARGET

template <class Exec>
Areas run_area(Exec& exec, const PolygonBatch& batch, double radius_m) {
  const Boundaries boundaries(exec, batch);
  const Dd<double>* const spheres = boundaries.view().areas;
  const Dd<double> sphere_m2 = sphere_area_m2(radius_m);
  Areas result{exec.template allocate<double>(batch.rings.feature_count())};
  double* const area_m2 = result.area_m2.data();
  exec.for_each(
      result.size(),
      GEOARC_LAMBDA(std::size_t feature) { area_m2[feature] = rounded(spheres[feature] * sphere_m2); });
  start_results(exec, result.area_m2);
  exec.wait();
  return result;
}

template Areas run_area(Executor&, const PolygonBatch&, double);

}  // namespace geoarc
