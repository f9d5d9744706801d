// Bounding volumes in space, where poles and the antimeridian are nothing special.
#pragma once

#include <cstdint>

#include "kernels/math/vector3.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Bounds lie on a whole-number grid of 6 mm: 60 times finer than floats, and fast on every GPU.
inline constexpr double kGridPerRadius = 1e9;
inline constexpr double kGridLimit = 1.05e9;  // Differences still fit 32 bits.

template <class I>
struct BoxOf {
  Vec3<I> low, high;
};
using IndexBox = BoxOf<std::int32_t>;
using Boxes = BoxOf<Octet<std::int32_t>>;

GEOARC_INLINE IndexBox empty_box() {
  constexpr auto kBeyond = static_cast<std::int32_t>(kGridLimit) + 1;
  return {{kBeyond, kBeyond, kBeyond}, {-kBeyond, -kBeyond, -kBeyond}};
}
GEOARC_INLINE bool is_empty(const IndexBox& box) { return box.low.x > box.high.x; }
template <class I>
GEOARC_INLINE IndexBox lane(const BoxOf<I>& boxes, int index) {
  return {lane(boxes.low, index), lane(boxes.high, index)};
}
GEOARC_INLINE Boxes in_all_lanes(const IndexBox& box) {
  return {in_all_lanes(box.low), in_all_lanes(box.high)};
}

// The sum of the sides: at least the diagonal. Requires a box that is not empty.
GEOARC_INLINE float size_of(const IndexBox& box) {
  return manhattan_norm(convert<float>(box.high - box.low));
}

GEOARC_INLINE IndexBox enclose(const Boxes& boxes) {
  return {{least(boxes.low.x), least(boxes.low.y), least(boxes.low.z)},
          {greatest(boxes.high.x), greatest(boxes.high.y), greatest(boxes.high.z)}};
}

GEOARC_INLINE IndexBox enclose(const IndexBox& box) { return box; }

// A bit for each lane.
GEOARC_INLINE unsigned overlapping(const Boxes& a, const Boxes& b) {
  return bits(!((a.low.x > b.high.x) | (b.low.x > a.high.x) | (a.low.y > b.high.y) | (b.low.y > a.high.y) |
                (a.low.z > b.high.z) | (b.low.z > a.high.z)));
}

// The square of the distance between two boxes, in grid units. Boxes that are empty give any answer.
template <class I>
GEOARC_INLINE auto squared_gap(const BoxOf<I>& a, const BoxOf<I>& b) {
  const auto gap = convert<float>(max(max(a.low - b.high, b.low - a.high), Vec3<I>{0, 0, 0}));
  return rough_dot(gap, gap);
}

GEOARC_INLINE unsigned not_empty(const Boxes& boxes) { return bits(boxes.low.x <= boxes.high.x); }

// A bit for each lane. The factor covers all rounding in floats.
GEOARC_INLINE unsigned within_margin(const Boxes& a, const Boxes& b, const Octet<float>& margin) {
  return bits(squared_gap(a, b) <= margin * margin * (1 + 0x1p-20F)) & not_empty(a) & not_empty(b);
}

// Requires a margin under a twentieth of the radius.
GEOARC_INLINE IndexBox widened(const IndexBox& box, std::int32_t margin) {
  const Vec3<std::int32_t> each_way{margin, margin, margin};
  return {box.low - each_way, box.high + each_way};
}

// A box turned to lie along its contents. Long or parallel arcs fill a thin oriented box, where their boxes
// are mostly empty space. The three axes are at right angles.
template <class F, class I>
struct OrientedBoxOf {
  Vec3<I> centre;
  Vec3<F> normal;  // Of unit length.
  F half_thickness;
  Vec3<F> half_length, half_height;
};
using OrientedBox = OrientedBoxOf<float, std::int32_t>;
using OrientedBoxes = OrientedBoxOf<Octet<float>, Octet<std::int32_t>>;

GEOARC_INLINE OrientedBox lane(const OrientedBoxes& oriented_boxes, int index) {
  return {lane(oriented_boxes.centre, index), lane(oriented_boxes.normal, index),
          oriented_boxes.half_thickness[index], lane(oriented_boxes.half_length, index),
          lane(oriented_boxes.half_height, index)};
}
GEOARC_INLINE OrientedBoxes in_all_lanes(const OrientedBox& oriented_box) {
  return {in_all_lanes(oriented_box.centre), in_all_lanes(oriented_box.normal), oriented_box.half_thickness,
          in_all_lanes(oriented_box.half_length), in_all_lanes(oriented_box.half_height)};
}

GEOARC_INLINE void set_lane(OrientedBoxes& oriented_boxes, int index, const OrientedBox& oriented_box) {
  set_lane(oriented_boxes.centre, index, oriented_box.centre);
  set_lane(oriented_boxes.normal, index, oriented_box.normal);
  oriented_boxes.half_thickness.set(index, oriented_box.half_thickness);
  set_lane(oriented_boxes.half_length, index, oriented_box.half_length);
  set_lane(oriented_boxes.half_height, index, oriented_box.half_height);
}

// The tests below round about six times in floats, each by 2^-24 of a distance within the two volumes.
// `sizes` is the sum of their boxes' sizes, which bounds those distances since the boxes overlap.
GEOARC_INLINE Octet<float> float_slack(const Octet<float>& sizes) { return mul_add(sizes, 0x1p-21F, 2.0F); }

// Lanes where `b` reaches between the two faces of `a`.
GEOARC_INLINE unsigned reaches_oriented_box(const OrientedBoxes& a, const OrientedBoxes& b,
                                            const Octet<float>& slack) {
  const Octet<float> reach = abs(rough_dot(a.normal, b.normal)) * b.half_thickness +
                             abs(rough_dot(a.normal, b.half_length)) +
                             abs(rough_dot(a.normal, b.half_height));
  return bits(abs(rough_dot(a.normal, convert<float>(b.centre - a.centre))) <=
              reach + a.half_thickness + slack);
}

// Lanes whose boxes are empty give any answer.
GEOARC_INLINE unsigned reaches_oriented_box(const OrientedBoxes& a, const Boxes& b,
                                            const Octet<float>& slack) {
  const Vec3<Octet<float>> low = convert<float>(b.low - a.centre);
  const Vec3<Octet<float>> high = convert<float>(b.high - a.centre);
  const Vec3<Octet<float>> tilt{abs(a.normal.x), abs(a.normal.y), abs(a.normal.z)};
  return bits(abs(rough_dot(a.normal, low + high)) <=
              mul_add(a.half_thickness + slack, 2.0F, rough_dot(tilt, high - low)));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
