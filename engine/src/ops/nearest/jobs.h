// The pipeline that the calls of nearest.h hand over to. Each back end instantiates it for its executor.
#pragma once

#include <tuple>

#include "engine/src/ops/near/jobs.h"
#include "geoarc/nearest.h"

namespace geoarc {

struct NearestJob {
  const NearJob& search;
  std::uint32_t k;    // At most the number of B's features, but at least 1.
  bool each_feature;  // A row for every feature in reach, and not only for the k nearest.
  bool has_ranks, has_places_on_a;
};

template <class Exec>
Feet run_nearest(Exec& exec, const NearestJob& job);

inline auto columns_of(Feet& rows) {
  return std::tuple_cat(std::tie(rows.point, rows.b_vertex, rows.b_feature, rows.distance_m, rows.lon,
                                 rows.lat, rows.side, rows.b_dist_m, rows.b_fraction, rows.rank),
                        columns_of(rows.a));
}

}  // namespace geoarc
