// The search where A is points and times do not count. A pass is then one exact distance.
#pragma once

#include "engine/src/ops/near/pipeline/near_query.h"
#include "kernels/near/hit.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline bool suits_hits(const NearJob& job) {
  return job.a_chords == nullptr && !job.is_timed() && has_only_points(job.a);
}

// The nearest arc of each feature in range of each point, sorted by point and feature.
Buffer<Hit> find_hits(Executor& exec, NearQuery& query);
std::uint64_t count_hits(Executor& exec, NearQuery& query);

// The exact unit vector of each run's first vertex, in the order of the tree.
Buffer<Vec3<Dd<double>>> tabulate_vectors(Executor& exec, const IndexedLines& points);

// Lane i is that of the run run_of(i): from the table unless that is null, and with the same bits.
template <class RunOf>
GEOARC_INLINE Vec3<Dd<Lanes>> vectors_of_runs(const LinesView& lines, const Run* runs,
                                              const Vec3<Dd<double>>* table, const RunOf& run_of) {
  if (table == nullptr)
    return unit_vector(
        gather_positions<Lanes>([&](int i) { return lines.vertices + runs[run_of(i)].first; }, lines.unit));
  return {gather_dd<Lanes>([&](int i) { return &table[run_of(i)].x; }),
          gather_dd<Lanes>([&](int i) { return &table[run_of(i)].y; }),
          gather_dd<Lanes>([&](int i) { return &table[run_of(i)].z; })};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
