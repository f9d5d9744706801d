// Columns and geometry that several verbs share. Layers and spans must outlive the table.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/io/table.h"
#include "geoarc/stream.h"

namespace geoarc::verbs {

// A row with this for its feature, or with a negative vertex, gets empty cells.
inline constexpr std::int64_t kNone = -1;

// A row's feature, as its place in the layer. It may keep a cursor: see io::Table.
using FeatureAt = std::function<std::int64_t(std::size_t row)>;

// For a table with one row for each feature from this one on.
inline FeatureAt each_from(std::int64_t first) {
  return [first](std::size_t row) { return first + static_cast<std::int64_t>(row); };
}

template <class Number>
FeatureAt listed(const Column<Number>& features) {
  return
      [features = std::span(features)](std::size_t row) { return static_cast<std::int64_t>(features[row]); };
}

// For a table whose rows each have a vertex or arc.
FeatureAt features_of(const io::Layer& layer, std::span<const std::int64_t> vertices);

// Where on a layer each row lies: along the arc from a vertex or, without fractions, at it.
struct Places {
  std::span<const std::int64_t> vertices;
  std::span<const double> fractions{};

  // From one value for each of the layer's vertices. NaN if either end of the arc lacks it.
  double interpolate(std::span<const double> values, std::size_t row) const;
};

// `prefix` is such as "a_", "b_" or "entry_", or "" where a row has one input.

// fid
void add_fid(io::Table& table, const std::string& prefix, const io::Layer& layer,
             const FeatureAt& feature_at);
// fid, part, arc. A row without a vertex may still have a feature, in `features`.
void add_place(io::Table& table, const std::string& prefix, const io::Layer& layer,
               std::span<const std::int64_t> vertices, std::span<const std::int64_t> features = {});

// track, if the layer is made of tracks, and file, if it came from a glob or list.
void add_origin(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at);
// The attributes of --fields. A track has those of the fix at the row's vertex or, without one, of its first.
void add_fields(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at, std::span<const std::int64_t> vertices = {});
// Both. With the prefix "", all but track still start with "a_".
void add_attributes(io::Table& table, const std::string& prefix, const io::Layer& layer,
                    const FeatureAt& feature_at, std::span<const std::int64_t> vertices = {});

// One column, such as a_z, from one value for each vertex.
void add_interpolated(io::Table& table, const std::string& name, std::span<const double> values,
                      const Places& places, io::FieldType type = io::FieldType::kReal);
// time, if the layer has times.
void add_time(io::Table& table, const std::string& prefix, const io::Layer& layer, const Places& places);
// The columns of --values.
void add_values(io::Table& table, const std::string& prefix, const io::Layer& layer, const Places& places);
// a_time, b_time and dt, and then the values of each side, as far as the layers have them. Rounding does not
// take the two times further apart than max_dt.
void add_times_and_values(io::Table& table, const io::Layer& a, const Places& on_a, const io::Layer& b,
                          const Places& on_b, double max_dt = HUGE_VAL);

// These two need Layer::variety. The second gives each row the geometry of its feature, as it was read.
io::ShapeType shape_type(const io::Layer& layer);
void set_own_shapes(io::Table& table, const io::Layer& layer, const FeatureAt& feature_at);

// Appends a row's vertices, which are joined by arcs.
using LineAt = std::function<void(std::size_t row, std::vector<LonLat>& vertices)>;

// As the table's geometry: cut at 180, and with enough vertices that a flat map draws the arcs to within the
// error.
void set_flat_lines(io::Table& table, const Sphere& sphere, double edge_error_m, const LineAt& line_at);

// A table's geometry, for a map.
io::MapResult drawing_of_shapes(std::string label, const io::Table& table);

// Lines for a map, which draws arcs itself.
io::MapResult drawing_of_lines(std::string label, std::size_t rows, const LineAt& line_at);

inline io::MapResult by_zone(io::MapResult drawing, FeatureAt zone_at) {
  drawing.zone = std::move(zone_at);
  return drawing;
}

}  // namespace geoarc::verbs
