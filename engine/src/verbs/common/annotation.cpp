#include "engine/src/verbs/common/annotation.h"

#include <algorithm>
#include <unordered_set>

#include "engine/src/table/columns/column_names.h"

namespace geoarc::verbs {

Annotation::Annotation(io::ReadOptions& input) {
  for (const std::string& name :
       std::span(input.fields).first(input.returns_own_rows ? 0 : input.fields.size()))
    asked_fields_.push_back(io::lower_case(name));
  input.fields_if_present = asked_fields_;
  input.fields = {"all"};
  input.returns_own_rows = input.keeps_empty_features = input.keep_zm = true;
}

// The verb has copied all the input's attributes, as they were read. They stand in the row already, but the
// other feature of a pair has those that were asked for.
bool Annotation::is_wanted(const io::Heading& heading, const std::string& own_prefix) const {
  if (heading.attribute.empty()) return true;
  if (heading.name == heading.attribute || heading.name == own_prefix + heading.attribute) return false;
  return !is_alone_ || std::ranges::any_of(asked_fields_, [&](const std::string& name) {
    return name == "all" || name == io::lower_case(heading.attribute);
  });
}

ResultBatch Annotation::annotated(const Inputs& inputs, const io::Layer& layer, const ResultBatch& batch) {
  const io::Table& results = batch.rows.value();
  BigVector<std::int64_t> own_features, result_rows;
  std::int64_t next = batch.features.first;
  const auto add_empty_until = [&](std::int64_t end) {
    for (; next < end; ++next) {
      if (next == last_with_rows_) continue;
      own_features.push_back(next);
      result_rows.push_back(kNone);
    }
  };
  const FeatureAt feature_at = batch.feature_at;
  for (std::size_t row = 0; row < results.rows(); ++row) {
    const std::int64_t feature = feature_at(row);
    add_empty_until(feature);
    own_features.push_back(feature);
    result_rows.push_back(static_cast<std::int64_t>(row));
    next = (last_with_rows_ = feature) + 1;
  }
  add_empty_until(batch.features.end);

  io::Table table = inputs.table(own_features.size());
  const FeatureAt own_feature = [features = std::span(table.keep(std::move(own_features)))](std::size_t row) {
    return features[row];
  };
  add_fields(table, "", layer, own_feature);
  std::vector<std::string> names;
  for (const io::Heading& heading : table.headings()) names.push_back(heading.name);
  table.wkt_in_csv = layer.has_tracks || io::find_geometry_columns(names).empty();
  set_own_shapes(table, layer, own_feature);

  std::unordered_set<std::string> taken;
  for (const std::string& name : layer.column_names) taken.insert(io::lower_case(name));
  is_alone_ = !inputs.has_b();
  std::vector<std::size_t> columns;
  names.clear();
  renamed_.clear();
  for (std::size_t column = 0; column < results.headings().size(); ++column) {
    const io::Heading& heading = results.headings()[column];
    if (!is_wanted(heading, &layer == &inputs.a() ? "a_" : "b_")) continue;
    columns.push_back(column);
    names.push_back(taken.contains(io::lower_case(heading.name)) ? "r_" + heading.name : heading.name);
    if (names.back() != heading.name) renamed_.push_back(names.back());
  }
  table.add_columns_of(results, columns, names, table.keep(std::move(result_rows)));
  ResultBatch made = batch;
  made.rows = std::move(table);
  made.feature_at = own_feature;
  return made;
}

}  // namespace geoarc::verbs
