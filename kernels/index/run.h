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

struct alignas(16) Run {
  VertexIndex first;
  std::uint32_t part;
  std::uint32_t vertices;  // 1 for a line that is a point.
  float size;              // Of its box.
};

using RunPoints = Vec3<Octet<double>>;

// Spare lanes repeat the last vertex.
GEOARC_INLINE void load_run(const LinesView& lines, const Run& run, Octet<double>& lon, Octet<double>& lat) {
  const LonLat* first = lines.vertices + run.first;
  gather_pairs([&](int i) { return &first[min<std::uint32_t>(i, run.vertices - 1)].lon; }, lon, lat);
}

GEOARC_INLINE RunPoints rough_points(const LinesView& lines, const Run& run) {
  Octet<double> lon;
  Octet<double> lat;
  load_run(lines, run, lon, lat);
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

GEOARC_INLINE Box box_of_points(const RunPoints& points) {
  const Vec3<Octet<std::int32_t>> grid = convert<std::int32_t>(points * kGridPerRadius);
  return enclose({grid, grid});
}

// Two more grid steps cover truncation and the rough vectors' error.
GEOARC_INLINE Box padded(const Box& box, double margin) {
  const auto pad = static_cast<std::int64_t>(margin) + 2;
  constexpr auto kLimit = static_cast<std::int64_t>(kGridLimit);
  const auto down = [&](std::int32_t low) { return static_cast<std::int32_t>(max(low - pad, -kLimit)); };
  const auto up = [&](std::int32_t high) { return static_cast<std::int32_t>(min(high + pad, kLimit)); };
  return {{down(box.low.x), down(box.low.y), down(box.low.z)},
          {up(box.high.x), up(box.high.y), up(box.high.z)}};
}

// For any short run, from the box of its vertices, whose size bounds every chord.
GEOARC_INLINE Box box_of_short_run(const Box& of_points) {
  const float size = size_of(of_points);
  return padded(of_points, size * size * static_cast<float>(0.25 / kGridPerRadius));
}

GEOARC_OUTLINE Box box_of_arc(const LinesView& lines, const Run& arc) {
  const RunPoints ends = rough_points(lines, arc);
  const Bulge bulge = bulge_of(ends, arc);
  const auto lifted = Octet<double>::from([](int i) { return i == 0 || i == 1 ? 0.0 : 1.0; });
  const auto corner = [](const Octet<double>& end) {
    return Octet<double>::from([&](int i) { return end[i % 2]; });
  };
  const RunPoints corners{corner(ends.x), corner(ends.y), corner(ends.z)};
  return padded(box_of_points(corners + bulge.lift * lifted), bulge.margin * kGridPerRadius);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
