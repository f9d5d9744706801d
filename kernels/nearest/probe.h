// Rough distances from one point to the tree's bounds and runs.
#pragma once

#include "kernels/index/tree_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A distance is ranked by its chord, in radii. Near the antipode chords hardly change, so a point that is
// over a right angle from the whole layer ranks by minus the chord from its antipode instead.
struct Ranks {
  double near, far;
};

// The ranks of a run's arcs. None is off by more than `error`. Spare lanes hold the last vertex's.
struct RunRanks {
  Octet<double> of_arcs;
  double error;
  unsigned arcs;          // Lanes that hold an arc, or a line that is a point.
  unsigned maybe_points;  // Those whose ends may coincide.

  GEOARC_INLINE double least_at_most() const { return least(of_arcs) + error; }
  GEOARC_INLINE unsigned may_be_within(double rank) const { return bits(of_arcs <= rank + error) & arcs; }
};

class Probe {
 public:
  GEOARC_INLINE Probe(const TreeView& tree, const LonLat& point, AngleUnit unit)
      : vector_(rough_vector(point.lon, point.lat, unit)),
        grid_(convert<std::int32_t>(vector_ * double{kGridPerRadius})) {
    is_far_ = squared_gap<float>(tree.box(tree.root), grid_) > 2.01 * kGridPerRadius * kGridPerRadius;
    if (is_far_) {
      vector_ = vector_ * -1.0;
      grid_ = grid_ * -1;
    }
  }

  GEOARC_INLINE double rank_of(const Ranks& ranks) const { return is_far_ ? ranks.far : ranks.near; }

  // Bounds are signed squares of ranks in grid units. A bound over this limit holds nothing of this rank or
  // less: three steps cover the point's place on the grid, and the factor all rounding in floats.
  static GEOARC_INLINE float limit_for(double rank) {
    const double steps = rank * kGridPerRadius + 3;
    return static_cast<float>(steps * steps * (steps < 0 ? 0x1p-20 - 1 : 0x1p-20 + 1));
  }

  // Lanes whose boxes are empty give any answer.
  GEOARC_INLINE Octet<float> bounds(const Boxes& boxes) const {
    const Vec3<Octet<std::int32_t>> at = in_all_lanes(grid_);
    if (!is_far_) return squared_gap<Octet<float>>(boxes, at);
    const Vec3<Octet<float>> corner = convert<float>(larger(at - boxes.low, boxes.high - at));
    return -rough_dot(corner, corner);
  }

  // Raises the bounds of boxes to those of their slabs.
  GEOARC_INLINE Octet<float> tightened(const Octet<float>& bounds, const Slabs& slabs) const {
    if (is_far_) return bounds;
    const Vec3<Octet<float>> away = convert<float>(in_all_lanes(grid_) - slabs.centre);
    // A gap is positive only along an axis whose half is shorter than `away`, so that bounds all rounding.
    const Octet<float> slack = mul_add(manhattan_norm(away), 0x1p-20F, 2.0F);
    const auto squared_gap_along = [&](const Vec3<Octet<float>>& half) {
      const Octet<float> square = rough_dot(half, half);
      const Octet<float> gap =
          max(abs(rough_dot(away, half)) - mul_add(slack, manhattan_norm(half), square), Octet<float>(0));
      return gap * (gap / max(square, Octet<float>(0x1p-60F)));
    };
    const Octet<float> across =
        max(abs(rough_dot(away, slabs.normal)) - (slabs.half_thickness + slack), Octet<float>(0));
    return max(bounds, mul_add(across, across,
                               squared_gap_along(slabs.half_length) + squared_gap_along(slabs.half_height)));
  }

  // These are the distances to the arcs between the rough vertices. Those stray from the true arcs by
  // kRoughError over the cosine of half their length.
  GEOARC_INLINE RunRanks ranks(const LinesView& lines, const Run& run) const {
    const RunPoints starts = rough_points(lines, run);
    const RunPoints ends = next_lanes(starts);
    const RunPoints point = in_all_lanes(vector_);
    const RunPoints normal = cross(starts, ends - starts);
    const Octet<double> sine2 = rough_dot(normal, normal);
    const auto has_direction = sine2 > 9 * kRoughError * kRoughError;
    RunRanks result{0, 8 * kRoughError, (1U << max(run.vertices - 1, 1U)) - 1, bits(!has_direction)};
    if (run.vertices == 2) result.error *= 2 / norm(lane(starts, 0) + lane(starts, 1));

    const Octet<double> to_starts = rough_dot(point - starts, point - starts);
    if (is_far_) {  // No foot inside an arc is over a right angle away.
      result.of_arcs = -sqrt(max(to_starts, next_lanes(to_starts)));
      return result;
    }
    Octet<double> squares = min(to_starts, next_lanes(to_starts));
    const RunPoints turn = cross(point, normal);
    const Octet<double> ahead = rough_dot(turn, starts);
    const Octet<double> past = rough_dot(turn, ends);
    const Octet<double> clearance = min(ahead, -past);
    const auto inside = has_direction & (clearance * abs(clearance) > sine2 * 0x1p-96);
    if (bits(inside) != 0) {
      const Octet<double> inverse = 1.0 / select(inside, sine2, Octet<double>(1));
      const Octet<double> left = rough_dot(normal, point);
      const Octet<double> versine = 1.0 - sqrt(rough_dot(turn, turn) * inverse);
      squares = select(inside, mul_add(left * left, inverse, versine * versine), squares);
    }
    result.of_arcs = sqrt(squares);
    return result;
  }

 private:
  template <class I>
  static GEOARC_INLINE Vec3<I> larger(const Vec3<I>& a, const Vec3<I>& b) {
    return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
  }

  template <class F, class I>
  static GEOARC_INLINE F squared_gap(const BoxOf<I>& box, const Vec3<I>& at) {
    const Vec3<F> gap = convert<float>(larger(larger(box.low - at, at - box.high), {0, 0, 0}));
    return rough_dot(gap, gap);
  }

  Vec3<double> vector_;  // Of the point, or of its antipode.
  Vec3<std::int32_t> grid_;
  bool is_far_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
