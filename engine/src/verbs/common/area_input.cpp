#include "engine/src/verbs/common/area_input.h"

#include <algorithm>

#include "engine/src/table/mesh/mesh.h"

namespace geoarc::verbs {

AreaInput::AreaInput(const io::Layer& of)
    : layer(of),
      grid(of.mesh ? of.mesh->grid() : std::nullopt),
      lacks_cells(grid && of.feature_count() < grid->size()) {}

FeatureRange AreaInput::to_engine(const FeatureRange& features) const {
  const auto cell_of = [&](std::int64_t feature) {
    return feature < std::ssize(layer.fids) ? layer.fids[feature] : static_cast<std::int64_t>(grid->size());
  };
  return lacks_cells ? FeatureRange{cell_of(features.first), cell_of(features.end)} : features;
}

Shares AreaInput::to_engine(const Shares& shares) const {
  if (!shares) return shares;
  return [this, &shares]() -> std::optional<FeatureRange> {
    const std::optional<FeatureRange> features = shares();
    return features ? std::optional(to_engine(*features)) : std::nullopt;
  };
}

FeatureRange AreaInput::to_layer(const FeatureRange& cells) const {
  const auto feature_from = [&](std::int64_t cell) {
    return std::ranges::lower_bound(layer.fids, cell) - layer.fids.begin();
  };
  return lacks_cells ? FeatureRange{feature_from(cells.first), feature_from(cells.end)} : cells;
}

std::int64_t AreaInput::to_layer(std::int64_t cell) const {
  if (!lacks_cells) return cell;
  const std::int64_t* const found = std::ranges::lower_bound(layer.fids, cell);
  return found != layer.fids.end() && *found == cell ? found - layer.fids.begin() : kNone;
}

}  // namespace geoarc::verbs
