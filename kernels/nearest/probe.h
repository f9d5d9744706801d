// Rough distances from one point to the tree's bounds and runs.
#pragma once

#include "kernels/index/tree_view.h"
#include "kernels/near/rough_arcs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A distance is ranked by its chord, in radii. Near the antipode chords hardly change, so a point that is
// over a right angle from the whole layer ranks by minus the chord from its antipode instead.
struct Ranks {
  double near, far;
};

// The ranks of a run's arcs. None is off by more than `error`. Spare lanes hold none less than those.
struct RunRanks {
  Octet<double> of_arcs;
  double error;
  unsigned maybe_points;  // Lanes whose ends may coincide.

  GEOARC_INLINE double least_at_most() const { return least(of_arcs) + error; }

  // The lanes of the run's arcs that may be within this rank.
  GEOARC_INLINE unsigned arcs_within(const LinesView& lines, const Run& run, double rank) const {
    return counted_arcs(lines, run, bits(of_arcs <= rank + error) & arc_lanes(run), maybe_points);
  }
};

class Probe {
 public:
  // From a rough vector. This one always ranks by chords.
  GEOARC_INLINE explicit Probe(const Vec3<double>& vector)
      : vector_(vector), grid_(convert<std::int32_t>(vector * double{kGridPerRadius})) {}

  GEOARC_INLINE Probe(const TreeView& tree, const Vec3<double>& vector) : Probe(vector) {
    is_far_ =
        squared_gap(tree.box(tree.root), IndexBox{grid_, grid_}) > 2.01 * kGridPerRadius * kGridPerRadius;
    if (is_far_) {
      vector_ = vector_ * -1.0;
      grid_ = grid_ * -1;
    }
  }

  GEOARC_INLINE double rank_of(const Ranks& ranks) const { return is_far_ ? ranks.far : ranks.near; }
  GEOARC_INLINE double rank_of(const Vec3<double>& point) const {
    return is_far_ ? -norm(point - vector_) : norm(point - vector_);
  }

  // At least the chord of a rank.
  GEOARC_INLINE double chord_of(double rank) const {
    return is_far_ ? sqrt(4 - (rank < 0 ? min(rank * rank, 2.0) : 0)) + kRoughError : rank;
  }

  // Bounds are signed squares of ranks in grid units. A bound over this limit holds nothing of this rank or
  // less: three steps cover the point's place on the grid, and the factor all rounding in floats.
  static GEOARC_INLINE float limit_for(double rank) {
    const double steps = rank * kGridPerRadius + 3;
    return static_cast<float>(steps * steps * (steps < 0 ? 0x1p-20 - 1 : 0x1p-20 + 1));
  }

  // Lanes whose boxes are empty give any answer.
  GEOARC_INLINE Octet<float> bounds(const Boxes& boxes) const {
    const Vec3<Octet<std::int32_t>> at = in_all_lanes(grid_);
    if (!is_far_) return squared_gap(boxes, Boxes{at, at});
    const Vec3<Octet<float>> corner = convert<float>(max(at - boxes.low, boxes.high - at));
    return -rough_dot(corner, corner);
  }

  // Raises the bounds of boxes to those of their oriented boxes.
  GEOARC_INLINE Octet<float> tightened(const Octet<float>& bounds, const OrientedBoxes& oriented_boxes,
                                       bool are_runs) const {
    if (is_far_) return max(bounds, far_bounds(oriented_boxes));
    // The dearer bound pays only for a bundle of arcs that is far thinner than it is bowed.
    if (!are_runs &&
        bits(manhattan_norm(oriented_boxes.half_height) > oriented_boxes.half_thickness * 16.0F) != 0)
      return max(bounds, raised_bounds(oriented_boxes));
    const Vec3<Octet<float>> away = from_centres(oriented_boxes);
    return max(bounds, squared_gaps(oriented_boxes, away, manhattan_norm(away)));
  }

  GEOARC_INLINE RunRanks ranks(const LinesView& lines, const Run& run) const {
    if (!kHasSimd && run.vertices == 2) {  // Without SIMD, the seven spare lanes would be most of the work.
      const Vec3<double> start = rough_vertex(lines, run.first);
      const Vec3<double> end = rough_vertex(lines, run.first + 1);
      return ranks(RoughArcsOf<double>(start, end), vector_, squared_chords(vector_, start),
                   squared_chords(vector_, end));
    }
    const RunPoints starts = rough_points(lines, run);
    const RunPoints point = in_all_lanes(vector_);
    const Octet<double> to_starts = squared_chords(point, starts);
    return ranks(RoughArcs(starts, next_lanes(starts)), point, to_starts, next_lanes(to_starts));
  }

 private:
  using Floats8 = Octet<float>;
  static constexpr float kSquaredRadius = kGridPerRadius * kGridPerRadius;

  GEOARC_INLINE Vec3<Floats8> in_grid_units() const {
    return in_all_lanes(convert<float>(vector_ * double{kGridPerRadius}));
  }

  // The box of a long arc has corners far off the sphere, which seem near. But for x and p on the sphere,
  // |x - (1 + h) p|^2 = h^2 + (1 + h) |x - p|^2, so the gap from p raised by any height h gives a bound too.
  // That is exact for a lone arc if h puts p square over the arc's great circle.
  GEOARC_INLINE Floats8 raised_bounds(const OrientedBoxes& oriented_boxes) const {
    constexpr float kLeastSquaredCosine = 1.0F / 64;
    const Vec3<Floats8> point = in_grid_units();
    const Floats8 aside = rough_dot(point, oriented_boxes.normal);
    const Floats8 squares = max(1.0F - aside * aside * (1 / kSquaredRadius), Floats8(kLeastSquaredCosine));
    const Floats8 cosine = Floats8::from([&](int i) { return std::sqrt(squares[i]); });
    const Floats8 height = 1.0F / cosine - 1.0F;
    const Vec3<Floats8> away = from_centres(oriented_boxes);
    // The first two terms bound the rounding of the sum, and the last the point's place on the grid.
    const Floats8 size = manhattan_norm(away) + manhattan_norm(point) * height + 0x1p21F;
    return (squared_gaps(oriented_boxes, away + point * height, size) * (1 - 0x1p-20F) -
            height * height * (kSquaredRadius * (1 + 0x1p-20F))) *
           cosine;
  }

  GEOARC_INLINE Vec3<Floats8> from_centres(const OrientedBoxes& oriented_boxes) const {
    return convert<float>(in_all_lanes(grid_) - oriented_boxes.centre);
  }

  // From the places that are `away` from the boxes' centres. `size` is at least its Manhattan norm.
  static GEOARC_INLINE Floats8 squared_gaps(const OrientedBoxes& oriented_boxes, const Vec3<Floats8>& away,
                                            const Floats8& size) {
    // A gap is positive only along an axis whose half is shorter than `away`, so that bounds all rounding.
    const Floats8 slack = mul_add(size, 0x1p-20F, 2.0F);
    const auto squared_gap_along = [&](const Vec3<Floats8>& half) {
      const Floats8 square = rough_dot(half, half);
      const Floats8 gap =
          max(abs(rough_dot(away, half)) - mul_add(slack, manhattan_norm(half), square), Floats8(0));
      return gap * (gap / max(square, Floats8(0x1p-60F)));
    };
    const Floats8 across = max(
        abs(rough_dot(away, oriented_boxes.normal)) - (oriented_boxes.half_thickness + slack), Floats8(0));
    return mul_add(
        across, across,
        squared_gap_along(oriented_boxes.half_length) + squared_gap_along(oriented_boxes.half_height));
  }

  // On the sphere, minus the squared chord from the antipode q to x is 2 (q . x - 1). The last term covers
  // some twenty roundings, each of 2^-24 of at most the squared radius.
  GEOARC_INLINE Floats8 far_bounds(const OrientedBoxes& oriented_boxes) const {
    const Vec3<Floats8> antipode = in_grid_units();
    const Floats8 reach = abs(rough_dot(antipode, oriented_boxes.half_length)) +
                          abs(rough_dot(antipode, oriented_boxes.half_height)) +
                          abs(rough_dot(antipode, oriented_boxes.normal)) * oriented_boxes.half_thickness;
    return (rough_dot(antipode, convert<float>(oriented_boxes.centre)) - reach -
            kSquaredRadius * (1 + 0x1p-19F)) *
           2.0F;
  }

  // From the squared chords to the arcs' ends.
  template <class T>
  GEOARC_INLINE RunRanks ranks(const RoughArcsOf<T>& arcs, const Vec3<T>& point, const T& to_starts,
                               const T& to_ends) const {
    // No foot inside an arc is over a right angle away.
    return {
        is_far_ ? -sqrt(max(to_starts, to_ends)) : sqrt(arcs.squared_chords(point, min(to_starts, to_ends))),
        chord_error(lane(arcs.starts, 0), lane(arcs.ends, 0)), bits(!arcs.has_direction())};
  }

  Vec3<double> vector_;  // Of the point, or of its antipode.
  Vec3<std::int32_t> grid_;
  bool is_far_ = false;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
