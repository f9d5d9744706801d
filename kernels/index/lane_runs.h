// Runs side by side, one in each lane. Each step then takes one vertex of every run, and the steps do not
// depend on each other, so the processor overlaps them. That is faster than an octet for each run.
#pragma once

#include "kernels/index/run.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct RoughVertex {
  Lanes lon, lat;
  Vec3<Lanes> point;

  GEOARC_INLINE unsigned differs_from(const RoughVertex& other) const {
    return bits((lon != other.lon) | (lat != other.lat));
  }
};

struct LaneRuns {
  Run run[kLanes];
  std::uint32_t most_arcs = 1;  // A point counts as an arc.
  unsigned points = 0;

  GEOARC_INLINE void set(int i, const Run& value) {
    run[i] = value;
    most_arcs = max(most_arcs, value.vertices - 1);
    points |= (value.vertices == 1 ? 1U : 0U) << i;
  }

  // Past a run's end, its last vertex repeats.
  GEOARC_INLINE RoughVertex vertex(const LinesView& lines, std::uint32_t nth) const {
    RoughVertex result;
    gather_pairs([&](int i) { return &lines.vertices[run[i].first + min(nth, run[i].vertices - 1)].lon; },
                 result.lon, result.lat);
    result.point = rough_vector(result.lon, result.lat, lines.unit);
    return result;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
