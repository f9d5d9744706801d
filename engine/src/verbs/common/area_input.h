// An input of `area` or `overlay`, as the engine takes it.
#pragma once

#include "engine/src/verbs/common/verb.h"
#include "geoarc/overlay.h"

namespace geoarc::verbs {

// The engine numbers the features of polygons as their layer does. But of a longitude-latitude grid it takes
// all cells, and the layer may have only some.
class AreaInput {
 public:
  explicit AreaInput(const io::Layer& of);

  // Between the layer's features and the engine's. One that the layer lacks is kNone.
  FeatureRange to_engine(const FeatureRange& features) const;
  Shares to_engine(const Shares& shares) const;
  FeatureRange to_layer(const FeatureRange& cells) const;
  std::int64_t to_layer(std::int64_t cell) const;

  const io::Layer& layer;
  std::optional<LonLatGrid> grid;
  bool lacks_cells;
};

}  // namespace geoarc::verbs
