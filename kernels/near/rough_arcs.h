// Distances to a run's arcs in plain doubles, for filters. A distance is given as its chord, in radii.
#pragma once

#include "kernels/index/run.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One arc in each lane, between rough vertices. Spare lanes hold the last vertex.
template <class T>
struct RoughArcsOf {
  Vec3<T> starts, ends, normals;
  T sine2;  // The squared length of each normal.

  GEOARC_INLINE RoughArcsOf(const Vec3<T>& from, const Vec3<T>& to)
      : starts(from), ends(to), normals(cross(from, to - from)), sine2(rough_dot(normals, normals)) {}

  GEOARC_INLINE auto has_direction() const { return sine2 > 9 * kRoughError * kRoughError; }

  // The squared chord from each lane's point to its arc. `to_ends` is that to the nearer end.
  GEOARC_INLINE T squared_chords(const Vec3<T>& points, const T& to_ends) const {
    const Vec3<T> turn = cross(points, normals);
    const T clearance = min(rough_dot(turn, starts), -rough_dot(turn, ends));
    const MaskOf<T> is_beside = has_direction() & (clearance * abs(clearance) > sine2 * 0x1p-96);
    if (bits(is_beside) == 0) return to_ends;
    const T inverse = 1.0 / select(is_beside, sine2, T(1));
    const T left = rough_dot(normals, points);
    const T versine = 1.0 - sqrt(rough_dot(turn, turn) * inverse);
    return select(is_beside, mul_add(left * left, inverse, versine * versine), to_ends);
  }
};
using RoughArcs = RoughArcsOf<Octet<double>>;

template <class T>
GEOARC_INLINE T squared_chords(const Vec3<T>& from, const Vec3<T>& to) {
  return rough_dot(to - from, to - from);
}

// How far a distance to an arc may be off. Rough arcs stray from the true ones by kRoughError over the cosine
// of half their length.
GEOARC_INLINE double chord_error(const Vec3<double>& start, const Vec3<double>& end) {
  return rough_dot(start, end) > 0.5 ? 10 * kRoughError : 16 * kRoughError / norm(start + end);
}

// The lanes of a run's arcs that count as places without times. A repeated vertex makes no arc: a neighbour
// has its place, and a side as well. A line that is a point is a run of one vertex.
GEOARC_OUTLINE unsigned arcs_with_length(const LinesView& lines, const Run& run, unsigned lanes) {
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    if (!lines.line(run.part).has_length(run.first + lowest_bit(rest))) lanes &= ~(1U << lowest_bit(rest));
  }
  return lanes;
}

GEOARC_INLINE unsigned arc_lanes(const Run& run) { return (1U << max(run.vertices - 1, 1U)) - 1; }

// The same, where only the lanes of `maybe_points` need a look.
GEOARC_INLINE unsigned counted_arcs(const LinesView& lines, const Run& run, unsigned lanes,
                                    unsigned maybe_points) {
  const unsigned doubtful = run.vertices > 1 ? lanes & maybe_points : 0;
  return doubtful == 0 ? lanes : (lanes & ~doubtful) | arcs_with_length(lines, run, doubtful);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
