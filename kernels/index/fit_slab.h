// Slabs for runs, and for nodes from those of their children.
#pragma once

#include "kernels/index/run.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Eight parallelepipeds, each widened by its margin, in grid units.
struct Solids {
  Vec3<Octet<double>> centre, half_a, half_b, half_c;
  Octet<double> margin;
};

GEOARC_INLINE Vec3<double> unit_or(const Vec3<double>& vector, double least_length,
                                   const Vec3<double>& otherwise) {
  const double length = norm(vector);
  return length > least_length ? vector * (1 / length) : otherwise;
}

// The candidate that is furthest from `start`.
GEOARC_INLINE Vec3<double> furthest(const Vec3<Octet<double>>& candidates, const Vec3<double>& start) {
  const Vec3<Octet<double>> offsets = candidates - in_all_lanes(start);
  const Octet<double> squares = rough_dot(offsets, offsets);
  const Octet<double>::Mask best = squares == greatest(squares);
  const Octet<double> index = Octet<double>::from([](int i) { return static_cast<double>(i); });
  const Octet<double>::Mask chosen = index == least(select(best, index, Octet<double>(7)));
  const auto pick = [&](const Octet<double>& values) {
    return least(select(chosen, values, Octet<double>(1e300)));
  };
  return {pick(candidates.x), pick(candidates.y), pick(candidates.z)};
}

// Lies along the great circle from `start` to `end`. Those decide only how tight it is.
GEOARC_INLINE Slab fit_slab(const Solids& solids, const Vec3<double>& start, const Vec3<double>& end) {
  Vec3<double> along = unit_or(end - start, 1e-6, {0, 0, 0});
  Vec3<double> normal = unit_or(cross(unit_or(start + end, 1e-6, {0, 0, 0}), along), 1e-3, {0, 0, 0});
  if (manhattan_norm(normal) == 0) {
    along = {1, 0, 0};
    normal = {0, 1, 0};
  }
  const Vec3<double> axes[3] = {normal, along, cross(along, normal)};
  double low[3];
  double high[3];
  Vec3<double> middle{0, 0, 0};
  GEOARC_UNROLL for (int k = 0; k < 3; ++k) {
    const Vec3<Octet<double>> axis = in_all_lanes(axes[k]);
    const Octet<double> at = rough_dot(axis, solids.centre);
    const Octet<double> reach = abs(rough_dot(axis, solids.half_a)) + abs(rough_dot(axis, solids.half_b)) +
                                abs(rough_dot(axis, solids.half_c)) + solids.margin;
    low[k] = least(at - reach);
    high[k] = greatest(at + reach);
    middle = middle + axes[k] * ((low[k] + high[k]) / 2);
  }
  const auto on_grid = [](double value) {
    return static_cast<std::int32_t>(min(max(value, -kGridLimit), kGridLimit));
  };
  const Vec3<std::int32_t> centre{on_grid(middle.x), on_grid(middle.y), on_grid(middle.z)};
  const auto half = [&](int k) {
    const double at = dot(axes[k], convert<double>(centre));
    return max(high[k] - at, at - low[k]);
  };
  return {centre, convert<float>(normal), static_cast<float>(half(0)), convert<float>(axes[1] * half(1)),
          convert<float>(axes[2] * half(2))};
}

GEOARC_INLINE Slab slab_of_run(const LinesView& lines, const Run& run) {
  const RunPoints points = rough_points(lines, run);
  const Bulge bulge = bulge_of(points, run);
  const RunPoints grid = points * kGridPerRadius;
  const RunPoints half_lift = bulge.lift * (kGridPerRadius / 2);
  const RunPoints none = in_all_lanes(Vec3<double>{0, 0, 0});
  const Vec3<double> start = lane(grid, 0);
  return fit_slab({grid + half_lift, half_lift, none, none, bulge.margin * kGridPerRadius}, start,
                  furthest(grid, start));
}

// Requires that unused lanes repeat a used one.
GEOARC_INLINE Slab enclose(const Slabs& children) {
  Solids solids{convert<double>(children.centre), convert<double>(children.half_length),
                convert<double>(children.half_height),
                convert<double>(children.normal * children.half_thickness), 0};
  // The children's axes were rounded to floats.
  solids.margin =
      (manhattan_norm(solids.half_a) + manhattan_norm(solids.half_b) + manhattan_norm(solids.half_c)) *
      0x1p-23;
  const Vec3<double> start = lane(solids.centre - solids.half_a, 0);
  const Vec3<Octet<double>> away = solids.centre - in_all_lanes(start);
  const Vec3<Octet<double>> far_ends = select(rough_dot(away, solids.half_a) > 0.0,
                                              solids.centre + solids.half_a, solids.centre - solids.half_a);
  return fit_slab(solids, start, furthest(far_ends, start));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
