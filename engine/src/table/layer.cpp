#include "geoarc/io/layer.h"

#include <algorithm>
#include <iterator>

#include "engine/src/table/source/raw_layer.h"
#include "engine/src/table/text.h"

namespace geoarc::io {

namespace {

std::int64_t stored_number(const Layer& layer, const Place& place) {
  if (layer.stored_vertex.empty()) return place.vertex;
  return layer
      .stored_vertex[first_vertex(layer, first_part(layer, place.feature) + place.part) + place.vertex];
}

}  // namespace

const Source& Layer::source_of(std::int64_t feature) const {
  return *std::prev(std::ranges::upper_bound(sources, feature, {}, &Source::first_feature));
}

std::size_t Layer::field_row(std::int64_t feature) const {
  const auto row = static_cast<std::size_t>(feature);
  return has_fields_per_fix ? first_vertex(*this, first_part(*this, row)) : row;
}

std::string_view Layer::label_of(std::int64_t feature) const {
  const auto label = std::ranges::find(fields, "", &Field::name);
  return label == fields.end() || label->texts.empty() ? "" : label->texts[field_row(feature)];
}

std::string Layer::describe(const Place& place) const {
  const Source& source = source_of(place.feature);
  const auto feature = static_cast<std::size_t>(place.feature);
  std::string text = source.path + ": ";
  if (!source.layer.empty()) text += "layer '" + source.layer + "', ";
  text += "feature " + std::to_string(fids[feature] - source.fid_shift);
  if (!track_ids.empty() && !track_ids[feature].empty()) text += " (track '" + track_ids[feature] + "')";
  if (!label_of(place.feature).empty()) text += " (" + in_quotes(label_of(place.feature)) + ")";
  if (kind == GeometryKind::kPoints && feature_offsets.empty()) return text;
  return text + ", part " + std::to_string(place.part) + ", vertex " +
         std::to_string(stored_number(*this, place));
}

FeatureError Layer::refusal(const Place& place, const std::string& reason) const {
  FeatureError error(describe(place) + ": " + reason);
  error.layer = name;
  error.reason = reason;
  if (!track_ids.empty()) error.track = track_ids[place.feature];
  error.place = {fids[place.feature], place.part, stored_number(*this, place)};
  return error;
}

}  // namespace geoarc::io
