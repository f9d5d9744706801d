// Oriented boxes for runs, and for nodes from those of their children. Each lane fits one.
#pragma once

#include "kernels/index/lane_runs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

using LaneOrientedBoxes = std::conditional_t<kLanes == 1, OrientedBox, OrientedBoxes>;

// How far something reaches along an axis, in grid units.
struct Extent {
  Lanes low = 1e300, high = -1e300;

  GEOARC_INLINE void add(const Lanes& at, const Lanes& reach) {
    low = min(low, at - reach);
    high = max(high, at + reach);
  }
};

// Of the points that it is shown, the one that is furthest from `start`.
struct Furthest {
  Vec3<Lanes> start, end = start;
  Lanes square = 0;

  GEOARC_INLINE void consider(const Vec3<Lanes>& point) {
    const Lanes candidate = rough_dot(point - start, point - start);
    end = select(candidate > square, point, end);
    square = max(square, candidate);
  }
};

GEOARC_INLINE Vec3<Lanes> unit_or_zero(const Vec3<Lanes>& vector, double least_length) {
  const Lanes length = norm(vector);
  return vector * select(length > least_length, 1.0 / max(length, Lanes(least_length)), Lanes(0.0));
}

// Lies along the great circle through the two points, which decide only how tight it is.
template <class ExtentAlong>
GEOARC_INLINE LaneOrientedBoxes fit_oriented_box(const Furthest& points, const ExtentAlong& extent_along) {
  constexpr double kShortest = 1e-15;  // The points may be in radii or in grid units.
  Vec3<Lanes> along = unit_or_zero(points.end - points.start, kShortest);
  Vec3<Lanes> normal = unit_or_zero(cross(unit_or_zero(points.start + points.end, kShortest), along), 1e-3);
  const auto has_direction = manhattan_norm(normal) > 0.0;
  along = select(has_direction, along, Vec3<Lanes>{1.0, 0.0, 0.0});
  normal = select(has_direction, normal, Vec3<Lanes>{0.0, 1.0, 0.0});
  const Vec3<Lanes> axes[3] = {normal, along, cross(along, normal)};
  Extent extents[3];
  Vec3<Lanes> middle{0.0, 0.0, 0.0};
  GEOARC_UNROLL for (int k = 0; k < 3; ++k) {
    extents[k] = extent_along(axes[k]);
    middle = middle + axes[k] * ((extents[k].low + extents[k].high) * 0.5);
  }
  const Vec3<Lanes> limit{kGridLimit, kGridLimit, kGridLimit};
  const auto centre = convert<std::int32_t>(min(max(middle, limit * -1.0), limit));
  const auto half = [&](int k) {
    const Lanes at = rough_dot(axes[k], convert<double>(centre));
    return max(extents[k].high - at, at - extents[k].low);
  };
  return {centre, convert<float>(normal), convert<float>(half(0)), convert<float>(axes[1] * half(1)),
          convert<float>(axes[2] * half(2))};
}

GEOARC_INLINE LaneOrientedBoxes oriented_boxes_of_runs(const LinesView& lines, const LaneRuns& runs) {
  Vec3<Lanes> points[kRunArcs + 1];
  points[0] = runs.vertex(lines, 0).point;
  Furthest furthest{points[0]};
  Lanes longest_square = 0;
  GEOARC_UNROLL for (std::uint32_t j = 1; j <= kRunArcs; ++j) {
    points[j] = j <= runs.most_arcs ? runs.vertex(lines, j).point : points[j - 1];
    furthest.consider(points[j]);
    longest_square = max(longest_square, rough_dot(points[j] - points[j - 1], points[j] - points[j - 1]));
  }
  // Only a single arc can be long. A point of a short one is one of its chord c, lengthened by under c^2 / 4.
  const auto is_arc = from_lanes<Lanes>([&](int i) { return runs.run[i].vertices == 2 ? 1.0 : 0.0; }) > 0.0;
  const Bulge<Lanes> bulge = bulge_of_arc(points[0], points[1]);
  const Lanes margin = select(is_arc, bulge.margin, Lanes(4 * kRoughError));
  return fit_oriented_box(furthest, [&](const Vec3<Lanes>& axis) {
    Extent flat;
    GEOARC_UNROLL for (const Vec3<Lanes>& point : points) flat.add(rough_dot(axis, point), 0.0);
    const auto lifted = [&](const Lanes& at) {
      return at + select(is_arc, rough_dot(axis, bulge.lift), at * longest_square * 0.25);
    };
    return Extent{(min(flat.low, lifted(flat.low)) - margin) * kGridPerRadius,
                  (max(flat.high, lifted(flat.high)) + margin) * kGridPerRadius};
  });
}

// Lane i encloses family_of(i), whose unused lanes must repeat a used one.
template <class FamilyOf>
GEOARC_INLINE LaneOrientedBoxes oriented_boxes_of_nodes(const FamilyOf& family_of) {
  const auto gather = [&](int child, const auto& column_of) {
    return from_lanes<Lanes>([&](int i) { return static_cast<double>(column_of(family_of(i))[child]); });
  };
  const auto vector = [&](int child, auto OrientedBoxes::*member) {
    return Vec3<Lanes>{gather(
                           child, [&](const OrientedBoxes& all) -> auto& { return (all.*member).x; }),
                       gather(
                           child, [&](const OrientedBoxes& all) -> auto& { return (all.*member).y; }),
                       gather(
                           child, [&](const OrientedBoxes& all) -> auto& { return (all.*member).z; })};
  };
  // Each child is a centre and three half sides.
  Vec3<Lanes> centres[8];
  Vec3<Lanes> halves[8][3];
  for (int child = 0; child < 8; ++child) {
    centres[child] = vector(child, &OrientedBoxes::centre);
    halves[child][0] = vector(child, &OrientedBoxes::half_length);
    halves[child][1] = vector(child, &OrientedBoxes::half_height);
    halves[child][2] = vector(child, &OrientedBoxes::normal) *
                       gather(
                           child, [](const OrientedBoxes& all) -> auto& { return all.half_thickness; });
  }
  Furthest furthest{centres[0] - halves[0][0]};
  for (int child = 0; child < 8; ++child) {
    furthest.consider(centres[child] + halves[child][0]);
    furthest.consider(centres[child] - halves[child][0]);
  }
  return fit_oriented_box(furthest, [&](const Vec3<Lanes>& axis) {
    Extent extent;
    for (int child = 0; child < 8; ++child) {
      Lanes reach = 0;
      // The children's axes were rounded to floats.
      for (const Vec3<Lanes>& half : halves[child])
        reach = reach + mul_add(manhattan_norm(half), Lanes(0x1p-23), abs(rough_dot(axis, half)));
      extent.add(rough_dot(axis, centres[child]), reach);
    }
    return extent;
  });
}

// A lane group's oriented boxes, into a family from this lane on.
GEOARC_INLINE void store_oriented_boxes(OrientedBoxes& family, int first_lane,
                                        const OrientedBox& oriented_box) {
  set_lane(family, first_lane, oriented_box);
}
GEOARC_INLINE void store_oriented_boxes(OrientedBoxes& family, int /*first_lane*/,
                                        const OrientedBoxes& oriented_boxes) {
  family = oriented_boxes;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
