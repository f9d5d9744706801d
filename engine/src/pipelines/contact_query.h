// The inputs of a search for contacts, checked and indexed.
#pragma once

#include <optional>

#include "engine/src/jobs.h"
#include "engine/src/pipelines/tree.h"
#include "kernels/contact/records.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct ContactQuery {
  IntersectOptions options;
  Buffer<const double> a_times, b_times;  // Empty without max_dt.
  IndexedLines a;
  std::optional<IndexedLines> b;
  bool a_is_part_of_b = false;  // One layer, where A's tree has only some of its features.

  ContactQuery(Executor& exec, const IntersectJob& job);

  LayerPair layers() const {
    return {a.layer.view(), (b ? *b : a).layer.view(), !b || a_is_part_of_b, options.sphere.unit};
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
