// The inputs of a search for contacts, checked and indexed.
#pragma once

#include <optional>

#include "engine/src/index/pipeline/tree.h"
#include "engine/src/ops/intersect/jobs.h"
#include "kernels/contact/records.h"
#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct ContactQuery {
  IntersectOptions options;
  Buffer<const double> a_times, b_times;  // Empty without max_dt.
  IndexedLines a;
  std::optional<IndexedLines> b;
  bool a_is_part_of_b = false;        // One layer, where A's tree has only some of its features.
  Buffer<Arc<double>> arc_tables[2];  // Of A's and B's arcs, once the search has found that they pay.
  const Chords *a_chords, *b_chords;  // These four are the job's.
  std::int64_t a_base, b_base;

  ContactQuery(Executor& exec, const IntersectJob& job);

  LayerPair layers() const {
    return {a.layer.view(), (b ? *b : a).layer.view(), !b || a_is_part_of_b, options.sphere.unit};
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
