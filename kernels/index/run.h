// The tree's leaves: runs of up to seven consecutive arcs, whose eight vertices fill one octet.
#pragma once

#include "kernels/index/bounds.h"
#include "kernels/sphere/line.h"
#include "kernels/sphere/rough.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr std::uint32_t kRunArcs = 7;

// A run whose box is larger (190 km) would be a poor bound, so each of its arcs becomes a run.
inline constexpr float kLongRunSize = 0.03 * kGridPerRadius;

struct alignas(8) Run {
  VertexIndex first;
  std::uint32_t part;
  std::uint32_t vertices;  // 1 for a line that is a point.
  float size;              // Of its box.
};

using RunPoints = Vec3<Octet<double>>;

// Spare lanes repeat the last vertex.
GEOARC_INLINE RunPoints rough_points(const LinesView& lines, const Run& run) {
  Octet<double> lon;
  Octet<double> lat;
  const LonLat* first = lines.vertices + run.first;
  gather_pairs([&](int i) { return &first[min<std::uint32_t>(i, run.vertices - 1)].lon; }, lon, lat);
  return rough_vector(lon, lat, lines.unit);
}

// The run's arcs lie within `margin` of the convex hull of its vertices and of those plus `lift`.
struct Bulge {
  RunPoints lift;
  double margin;
};

GEOARC_INLINE Bulge bulge_of(const RunPoints& points, const Run& run) {
  if (run.vertices == 2) {  // The arc lies between its chord and the tangent at its middle.
    const Vec3<double> sum = lane(points, 0) + lane(points, 1);
    const double length = norm(sum);
    return {in_all_lanes(sum * (1 / length - 0.5)), 8 * kRoughError / length};
  }
  // A point of a short arc is one of its chord c, lengthened by under c^2 / 4.
  const RunPoints chords = next_lanes(points) - points;
  return {points * (greatest(rough_dot(chords, chords)) / 4), 4 * kRoughError};
}

// From bounds on the unit sphere. Two more grid steps cover truncation and the rough vectors' error.
template <class T>
GEOARC_INLINE auto on_grid(const BoxOf<T>& bounds, const T& margin) {
  const T pad = mul_add(margin, T(kGridPerRadius), T(2.0));
  const auto cell = [](const T& value, const T& shift) {
    return convert<std::int32_t>(
        min(max(mul_add(value, T(kGridPerRadius), shift), T(-kGridLimit)), T(kGridLimit)));
  };
  return BoxOf<decltype(cell(pad, pad))>{
      {cell(bounds.low.x, -pad), cell(bounds.low.y, -pad), cell(bounds.low.z, -pad)},
      {cell(bounds.high.x, pad), cell(bounds.high.y, pad), cell(bounds.high.z, pad)}};
}

GEOARC_OUTLINE Box box_of_arc(const LinesView& lines, const Run& arc) {
  const RunPoints ends = rough_points(lines, arc);
  const Bulge bulge = bulge_of(ends, arc);
  const Vec3<double> lift = lane(bulge.lift, 0);
  const Vec3<double> none{0, 0, 0};
  return on_grid(BoxOf<double>{min(lane(ends, 0), lane(ends, 1)) + min(lift, none),
                               max(lane(ends, 0), lane(ends, 1)) + max(lift, none)},
                 bulge.margin);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
