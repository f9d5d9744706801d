// The pipelines that the calls of split.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "engine/src/ops/intersect/jobs.h"
#include "engine/src/runtime/slice.h"
#include "geoarc/split.h"
#include "kernels/split/split_point.h"

namespace geoarc {

// What the searches of one batch have found. It stays in the executor's memory.
struct SplitPoints {
  std::vector<Column<SplitPoint>> lists;  // In no order.
  // The back end's LoadedLines of the batch, if a search has had just those.
  std::shared_ptr<const void> lines;

  std::size_t size() const {
    std::size_t count = 0;
    for (const Column<SplitPoint>& list : lists) count += list.size();
    return count;
  }
};

// Adds the points at which one search, of those that contact_batches.h plans, cuts the batch's lines.
template <class Exec>
void run_find_split_points(Exec& exec, const IntersectJob& search, const Slice& batch, SplitPoints& found);

// Uses up `found`.
template <class Exec>
Pieces run_make_pieces(Exec& exec, const Slice& batch, const SplitOptions& options, SplitPoints& found);

inline auto columns_of(Pieces& rows) {
  return std::tie(rows.number, rows.length_m, rows.duration_s, rows.vertex, rows.fraction, rows.lon, rows.lat,
                  rows.start_dist_m);
}

}  // namespace geoarc
