#include "geoarc/io/layer.h"

#include <algorithm>
#include <iterator>

#include "read/piece.h"

namespace geoarc::io {

const Source& Layer::source_of(std::int64_t feature) const {
  return *std::prev(std::ranges::upper_bound(sources, feature, {}, &Source::first_feature));
}

std::string Layer::describe(const Place& place) const {
  const Source& source = source_of(place.feature);
  const auto feature = static_cast<std::size_t>(place.feature);
  std::string text = source.path + ": ";
  if (!source.layer.empty()) text += "layer '" + source.layer + "', ";
  text += "feature " + std::to_string(fids[feature] - source.fid_shift);
  if (!track_ids.empty() && !track_ids[feature].empty()) text += " (track '" + track_ids[feature] + "')";
  if (kind == GeometryKind::kPoints && feature_offsets.empty()) return text;
  const std::size_t part = first_part(*this, feature) + static_cast<std::size_t>(place.part);
  const std::size_t index = first_vertex(*this, part) + static_cast<std::size_t>(place.vertex);
  const std::int64_t vertex = stored_vertex.empty() ? place.vertex : stored_vertex[index];
  return text + ", part " + std::to_string(place.part) + ", vertex " + std::to_string(vertex);
}

std::string Layer::explain(const CoordinateError& error) const {
  return describe(error.place()) + ": " + error.reason();
}

}  // namespace geoarc::io
