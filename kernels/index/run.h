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

GEOARC_INLINE Octet<double> times_of(const double* times, const Run& run) {
  return Octet<double>::from(
      [&](int i) { return times[run.first + min<std::uint32_t>(i, run.vertices - 1)]; });
}

// `times` may be null.
GEOARC_INLINE void prefetch_run(const LinesView& lines, const double* times, const Run& run) {
  const VertexIndex last = run.first + run.vertices - 1;
  prefetch(lines.vertices + run.first);
  prefetch(lines.vertices + run.first + run.vertices / 2);
  prefetch(lines.vertices + last);
  if (times == nullptr) return;
  prefetch(times + run.first);
  prefetch(times + last);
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

// The ends may be off by `error_factor` times kRoughError.
GEOARC_INLINE IndexBox box_between(const Vec3<double>& start, const Vec3<double>& end, double error_factor) {
  const Bulge<double> bulge = bulge_of_arc(start, end);
  const Vec3<double> none{0, 0, 0};
  return on_grid(
      BoxOf<double>{min(start, end) + min(bulge.lift, none), max(start, end) + max(bulge.lift, none)},
      bulge.margin * error_factor);
}

GEOARC_INLINE Vec3<double> rough_vertex(const LinesView& lines, VertexIndex vertex) {
  return rough_vector(lines.vertices[vertex].lon, lines.vertices[vertex].lat, lines.unit);
}

GEOARC_OUTLINE IndexBox box_of_arc(const LinesView& lines, const Run& arc) {
  return box_between(rough_vertex(lines, arc.first), rough_vertex(lines, arc.first + 1), 1);
}

// The part of an arc that lies above the nth of equal pieces of its chord. Scaling a point of the chord up to
// the sphere scales its error too, by at most 2 / |start + end|.
GEOARC_OUTLINE IndexBox box_of_piece(const LinesView& lines, const Run& arc, std::uint64_t nth,
                                     std::uint64_t pieces) {
  const Vec3<double> start = rough_vertex(lines, arc.first);
  const Vec3<double> end = rough_vertex(lines, arc.first + 1);
  const auto point = [&](std::uint64_t cut) {
    const Vec3<double> on_chord =
        start + (end - start) * (static_cast<double>(cut) / static_cast<double>(pieces));
    return on_chord * (1 / norm(on_chord));
  };
  return box_between(point(nth), point(nth + 1), 4 / norm(start + end));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
