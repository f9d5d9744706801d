// Exact distances from points to arcs, which decide among them.
#pragma once

#include "kernels/near/approach.h"
#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct ArcRef {
  VertexIndex vertex;
  std::uint32_t part;

  GEOARC_INLINE VertexIndex end(const LinesView& lines) const { return lines.line(part).end_of(vertex); }
};

// The part of a Hit without an arc, if its point is inside a polygon of its feature.
inline constexpr std::uint32_t kInsidePart = 0xffffffff;

// A point, and an arc of a feature.
struct Hit {
  std::uint32_t point, feature;
  ArcRef arc;  // Its vertex is kNoVertex for a point inside a polygon, or with nothing in reach.
  double distance_m;

  GEOARC_INLINE bool is_in_group_of(const Hit& other) const {
    return point == other.point && feature == other.feature;
  }
  GEOARC_INLINE bool beats(const Hit& other) const {
    return distance_m < other.distance_m || (distance_m == other.distance_m && arc.vertex < other.arc.vertex);
  }
};

// Lane i is arc_of(i). A lane without an arc has the first vertex.
template <class ArcOf>
GEOARC_INLINE ArcEnds<Lanes> gather_ends(const LinesView& lines, const ArcOf& arc_of) {
  const auto start = [&](int i) {
    return lines.vertices + (arc_of(i).vertex != kNoVertex ? arc_of(i).vertex : 0);
  };
  const auto end = [&](int i) {
    return lines.vertices + (arc_of(i).vertex != kNoVertex ? arc_of(i).end(lines) : 0);
  };
  return {gather_positions<Lanes>(start, lines.unit), gather_positions<Lanes>(end, lines.unit)};
}

GEOARC_OUTLINE Lanes distances_m(const Position<Lanes>& points, const ArcEnds<Lanes>& arcs, double radius_m) {
  return metres(foot_from_west(points, arcs).degrees(), radius_m);
}

// The same bits as distances_m() gives for an arc of no length, from the two unit vectors.
//
// From 6 mm to 140 km, the series for twice the arcsine of half the chord is off by under 2^-66 of itself,
// and a Foot by under 2^-64.8. So both round alike unless the distance is within 2^-63 of a tie, as 1 in 400
// is.
GEOARC_KERNEL Lanes distances_m(const Vec3<Dd<Lanes>>& points, const Vec3<Dd<Lanes>>& vertices,
                                double radius_m) {
  const Vec3<Dd<Lanes>> way = vertices - points;
  const Dd<Lanes> square = dot(way, way);
  const Lanes z = square.hi;
  const Lanes series =
      fma(z,
          fma(z, fma(z, fma(z, Lanes(63.0 / 2883584), Lanes(35.0 / 294912)), Lanes(5.0 / 7168)),
              Lanes(3.0 / 640)),
          Lanes(1.0 / 24));
  const Dd<Lanes> chord = sqrt(square);
  const Dd<Lanes> length =
      normalized(add_smaller(chord, widen(chord.hi * (z * series))) * widen(Lanes(radius_m)));
  const Lanes doubt = length.hi * 0x1p-63;
  const MaskOf<Lanes> is_sure =
      (z > 0x1p-60) & (z < 0x1p-11) & (length.hi + (length.lo - doubt) == length.hi + (length.lo + doubt));
  if (bits(!is_sure) == 0) return length.hi;
  return metres(degrees_to_vertex(points, vertices), radius_m);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
