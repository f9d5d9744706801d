#include "columns.h"

#include <algorithm>
#include <vector>

namespace geoarc::cli {
namespace {

using io::Cell;
using io::FieldType;

template <class CellOf>
void add_by_feature(io::Table& table, const std::string& name, FieldType type, const FeatureAt& feature_at,
                    CellOf cell_of) {
  table.add(name, type, [feature_at, cell_of](std::size_t row) {
    const std::int64_t feature = feature_at(row);
    return feature == kNoFeature ? Cell() : Cell(cell_of(feature));
  });
}

// Narrow columns make a shapefile smaller and quicker to write.
FieldType type_for_places_in(const io::Layer& layer) {
  // Only a track can have ten digits of vertices: no format stores a geometry that large.
  const bool is_narrow = layer.track_vertices < 1'000'000'000;
  return is_narrow ? FieldType::kInteger : FieldType::kInteger64;
}

void add_along(io::Table& table, const std::string& name, std::span<const double> values,
               const AlongArcs& along, FieldType type) {
  table.add(name, type, [values, along](std::size_t row) { return along.interpolate(values, row); });
}

}  // namespace

FeatureAt features_of(const io::Layer& layer, std::span<const std::int64_t> vertices) {
  return [vertices, locate = Locator(layer.lines())](std::size_t row) mutable {
    return vertices[row] == kNoVertex ? kNoFeature : locate(vertices[row]).feature;
  };
}

double AlongArcs::interpolate(std::span<const double> values, std::size_t row) const {
  if (vertices[row] == kNoVertex) return std::numeric_limits<double>::quiet_NaN();
  return geoarc::interpolate(values, vertices[row], fractions[row]);
}

void add_fid(io::Table& table, const std::string& prefix, const io::Layer& layer,
             const FeatureAt& feature_at) {
  add_by_feature(table, prefix + "fid", FieldType::kInteger64, feature_at,
                 [&layer](std::int64_t feature) { return layer.fids[feature]; });
}

void add_place(io::Table& table, const std::string& prefix, const io::Layer& layer,
               std::span<const std::int64_t> vertices) {
  const FieldType count_type = type_for_places_in(layer);
  table.add_group(
      {{prefix + "fid", FieldType::kInteger64}, {prefix + "part", count_type}, {prefix + "arc", count_type}},
      [&layer, vertices, locate = Locator(layer.lines())](std::size_t row, Cell* cells) mutable {
        const std::int64_t vertex = vertices[row];
        if (vertex == kNoVertex) return;
        const Place place = locate(vertex);
        cells[0] = layer.fids[place.feature];
        cells[1] = place.part;
        cells[2] = layer.stored_vertex.empty() ? place.vertex : layer.stored_vertex[vertex];
      });
}

void add_origin(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at) {
  if (layer.has_tracks) {
    add_by_feature(table, prefix + "track", FieldType::kText, feature_at, [&layer](std::int64_t feature) {
      return layer.track_ids[feature].empty() ? Cell() : Cell(layer.track_ids[feature]);
    });
  }
  const std::string side = prefix.empty() ? "a_" : prefix;
  if (layer.from_file_list) {
    add_by_feature(table, side + "file", FieldType::kText, feature_at,
                   [&layer](std::int64_t feature) { return Cell(layer.source_of(feature).path); });
  }
}

void add_attributes(io::Table& table, const std::string& prefix, const io::Layer& layer,
                    const FeatureAt& feature_at) {
  add_origin(table, prefix, layer, feature_at);
  add_fields(table, prefix.empty() ? "a_" : prefix, layer, feature_at);
}

void add_fields(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at) {
  if (layer.fields.empty()) return;
  std::vector<io::Heading> headings;
  headings.reserve(layer.fields.size());
  for (const io::Field& field : layer.fields) headings.push_back({prefix + field.name, field.type});
  table.add_group(headings, [&layer, feature_at](std::size_t row, Cell* cells) {
    const std::int64_t feature = feature_at(row);
    if (feature == kNoFeature) return;
    std::ranges::transform(layer.fields, cells,
                           [&](const io::Field& field) { return io::cell_of(field, feature); });
  });
}

void add_interpolated(io::Table& table, const std::string& name, std::span<const double> values,
                      const AlongArcs& along) {
  add_along(table, name, values, along, FieldType::kReal);
}

void add_time(io::Table& table, const std::string& prefix, const io::Layer& layer, const AlongArcs& along) {
  if (layer.has_times) add_along(table, prefix + "time", layer.times_s, along, FieldType::kDateTime);
}

void add_values(io::Table& table, const std::string& prefix, const io::Layer& layer, const AlongArcs& along) {
  for (const io::VertexValues& column : layer.values) {
    add_along(table, prefix + column.name, column.values, along, FieldType::kReal);
  }
}

}  // namespace geoarc::cli
