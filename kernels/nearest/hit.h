// Exact distances from points to arcs, which decide among them.
#pragma once

#include "kernels/nearest/walk.h"
#include "kernels/sphere/foot.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct Hit {
  std::uint32_t point;
  std::uint32_t contest;  // A point's hits compete if they share this.
  ArcRef arc;             // kNoVertex if nothing is in reach.
  double distance_m;

  GEOARC_INLINE bool competes_with(const Hit& other) const {
    return point == other.point && contest == other.contest;
  }
  GEOARC_INLINE void yield_to(ArcRef other, double other_m) {
    if (other_m < distance_m || (other_m == distance_m && other.vertex < arc.vertex)) {
      arc = other;
      distance_m = other_m;
    }
  }
};

// Where the coordinates of one group of points and arcs are. A lane without an arc has the first vertex.
struct FootInputs {
  const LonLat *points[kLanes], *starts[kLanes], *ends[kLanes];

  GEOARC_INLINE void set(int index, const LonLat* point, const LinesView& lines, ArcRef arc) {
    const bool has_arc = arc.vertex != kNoVertex;
    points[index] = point;
    starts[index] = lines.vertices + (has_arc ? arc.vertex : 0);
    ends[index] = lines.vertices + (has_arc ? arc.end(lines) : 0);
  }

  static GEOARC_INLINE Position<Lanes> gather(const LonLat* const* addresses, AngleUnit unit) {
    return gather_positions<Lanes>([&](int i) { return addresses[i]; }, unit);
  }
};

// Each arc is taken from its western end, so that both ways along a shared border tie to the last bit.
GEOARC_OUTLINE Lanes distances_m(const Search& search, FootInputs inputs) {
  for (int i = 0; i < kLanes; ++i) {
    const LonLat* const start = inputs.starts[i];
    const LonLat* const end = inputs.ends[i];
    const bool is_reversed = end->lon < start->lon || (end->lon == start->lon && end->lat < start->lat);
    inputs.starts[i] = is_reversed ? end : start;
    inputs.ends[i] = is_reversed ? start : end;
  }
  const Foot<Lanes> foot(FootInputs::gather(inputs.points, search.point_unit),
                         FootInputs::gather(inputs.starts, search.lines.unit),
                         FootInputs::gather(inputs.ends, search.lines.unit));
  return metres(foot.degrees(), search.radius_m);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
