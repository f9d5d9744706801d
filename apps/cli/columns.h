// Columns that say which feature a row is about, for every verb. Layers and spans must outlive the table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "geoarc/io/layer.h"
#include "geoarc/io/table.h"
#include "geoarc/stream.h"

namespace geoarc::cli {

// A row with either of these gets empty cells.
inline constexpr std::int64_t kNoFeature = -1;
inline constexpr std::int64_t kNoVertex = -1;

// A row's feature, as its place in the layer.
using FeatureAt = std::function<std::int64_t(std::size_t row)>;

// For a table with one row for each feature.
inline std::int64_t same_row(std::size_t row) { return static_cast<std::int64_t>(row); }

// For a table with one row for each of these features.
inline FeatureAt each_of(const FeatureRange& features) {
  return [first = features.first](std::size_t row) { return first + static_cast<std::int64_t>(row); };
}

// For a table whose rows each have a vertex or arc.
FeatureAt features_of(const io::Layer& layer, std::span<const std::int64_t> vertices);

// Where along its arc each row lies.
struct AlongArcs {
  std::span<const std::int64_t> vertices;
  std::span<const double> fractions;

  // From one value for each of the layer's vertices. NaN if either end of the arc lacks it.
  double interpolate(std::span<const double> values, std::size_t row) const;
};

// `prefix` is "a_" or "b_", or "" where a row has one input.

// fid
void add_fid(io::Table& table, const std::string& prefix, const io::Layer& layer,
             const FeatureAt& feature_at);

// fid, part, arc
void add_place(io::Table& table, const std::string& prefix, const io::Layer& layer,
               std::span<const std::int64_t> vertices);

// track, if the layer is made of tracks; file, if it came from a glob or list; and the attributes of
// --fields. With the prefix "", the last two still start with "a_".
void add_attributes(io::Table& table, const std::string& prefix, const io::Layer& layer,
                    const FeatureAt& feature_at);

// Its track and file alone.
void add_origin(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at);

// The attributes of --fields alone, under exactly this prefix.
void add_fields(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at);

// One column, such as a_z, from one value for each vertex.
void add_interpolated(io::Table& table, const std::string& name, std::span<const double> values,
                      const AlongArcs& along);

// time, if the layer has times.
void add_time(io::Table& table, const std::string& prefix, const io::Layer& layer, const AlongArcs& along);

// The columns of --values.
void add_values(io::Table& table, const std::string& prefix, const io::Layer& layer, const AlongArcs& along);

}  // namespace geoarc::cli
