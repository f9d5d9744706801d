// A layer as stretches of its lines: each about as large as the range of a search, or all in one place.
#pragma once

#include "engine/src/ops/near/pipeline/near_query.h"
#include "kernels/near/stretch_search.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

enum class Stretch : std::uint8_t { kUnbroken, kOfOneFeature };

struct StretchRules {
  float size;  // Of its box, in grid units.
  double max_dt;
  Stretch kind;
};

struct Stretches {
  Tree in_order;  // Each stretch is one of its nodes.
  Buffer<NodeStretch> nodes;

  // The layer's own tree, in which the first run of each stretch has the bounds of all of it, and the other
  // runs are left out. `of_runs` has each such run's stretch.
  IndexedLines outlines;
  Buffer<NodeId> of_runs;
};

// A few times the query's usual reach.
float stretch_size(Executor& exec, const NearQuery& query);

// `times` is null unless the tree has times.
Stretches stretches_of(Executor& exec, const IndexedLines& layer, const double* times,
                       const StretchRules& rules);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
