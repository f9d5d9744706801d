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

// An arc lies between its chord and the tangent at its middle: within `margin` of the convex hull of its ends
// and of those plus `lift`.
template <class T>
struct Bulge {
  Vec3<T> lift;
  T margin;
};

template <class T>
GEOARC_INLINE Bulge<T> bulge_of_arc(const Vec3<T>& start, const Vec3<T>& end) {
  const Vec3<T> sum = start + end;
  const T inverse = 1.0 / norm(sum);
  return {sum * (inverse - 0.5), inverse * (8 * kRoughError)};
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
  const LonLat* const ends = lines.vertices + arc.first;
  const Vec3<double> start = rough_vector(ends[0].lon, ends[0].lat, lines.unit);
  const Vec3<double> end = rough_vector(ends[1].lon, ends[1].lat, lines.unit);
  const Bulge<double> bulge = bulge_of_arc(start, end);
  const Vec3<double> none{0, 0, 0};
  return on_grid(
      BoxOf<double>{min(start, end) + min(bulge.lift, none), max(start, end) + max(bulge.lift, none)},
      bulge.margin);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
