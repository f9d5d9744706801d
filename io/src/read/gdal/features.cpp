#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "engine/src/table/text.h"
#include "io/src/read/formats.h"
#include "io/src/read/gdal/geojson.h"
#include "io/src/read/gdal/geometry_sorter.h"
#include "io/src/read/gdal/layer_cursor.h"
#include "io/src/read/gdal/where.h"

namespace geoarc::io {
namespace {

constexpr std::int64_t kFeaturesPerReport = 4096;

FieldType type_of(OGRFieldDefnH definition) {
  switch (OGR_Fld_GetType(definition)) {
    case OFTInteger:
      return OGR_Fld_GetSubType(definition) == OFSTBoolean ? FieldType::kBoolean : FieldType::kInteger;
    case OFTInteger64: return FieldType::kInteger64;
    case OFTReal: return FieldType::kReal;
    case OFTDate: return FieldType::kDate;
    case OFTTime: return FieldType::kTime;
    case OFTDateTime: return FieldType::kDateTime;
    default: return FieldType::kText;
  }
}

struct Schema {
  Schema(const ReadJob& job, OGRLayerH layer) : missing(job.options.nodata, '.') {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    for (int index = 0; index < OGR_FD_GetFieldCount(definition); ++index) {
      names.emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, index)));
      types.push_back(type_of(OGR_FD_GetFieldDefn(definition, index)));
      is_float32.push_back(OGR_Fld_GetSubType(OGR_FD_GetFieldDefn(definition, index)) == OFSTFloat32);
    }
  }

  std::vector<std::string> names;
  std::vector<FieldType> types;
  std::vector<bool> is_float32;
  MissingValues missing;
};

std::string iso_8601(OGRFeatureH feature, int index, FieldType type) {
  constexpr int kUtc = 100;  // GDAL counts quarter hours from it; 0 and 1 mean that no zone is known.
  int year = 0, month = 0, day = 0, hour = 0, minute = 0, zone = 0;
  float second = 0;
  OGR_F_GetFieldAsDateTimeEx(feature, index, &year, &month, &day, &hour, &minute, &second, &zone);
  std::string date = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  if (type == FieldType::kDate) return date;
  // GDAL keeps milliseconds. Every row has them, since readers such as pandas refuse a column that mixes
  // forms.
  std::string time = fmt::format("{:02}:{:02}:{:06.3f}", hour, minute, second);
  if (type == FieldType::kTime) return time;
  if (zone == kUtc) time += 'Z';
  if (zone > 1 && zone != kUtc) {
    const int quarters = std::abs(zone - kUtc);
    time += fmt::format("{}{:02}:{:02}", zone > kUtc ? '+' : '-', quarters / 4, quarters % 4 * 15);
  }
  return date + "T" + time;
}

class FeatureRecord : public Record {
 public:
  FeatureRecord(OGRFeatureH feature, const Schema& schema) : feature_(feature), schema_(schema) {}

  std::string_view text(std::size_t column) const override {
    const int index = static_cast<int>(column);
    const FieldType type = schema_.types[column];
    if (OGR_F_IsFieldSetAndNotNull(feature_, index) == 0) return {};
    if (type == FieldType::kReal) {
      const double value = OGR_F_GetFieldAsDouble(feature_, index);
      return text_ = fmt::format(
                 "{}", schema_.is_float32[column] ? as_typed(value, schema_.missing.numbers()) : value);
    }
    if (type > FieldType::kText) return text_ = iso_8601(feature_, index, type);
    return OGR_F_GetFieldAsString(feature_, index);
  }

  void append_to(Field& field, std::size_t column) const override {
    const int index = static_cast<int>(column);
    if (OGR_F_IsFieldSetAndNotNull(feature_, index) == 0) {
      append_null(field);
      return;
    }
    field.is_null.push_back(0);
    if (field.type == FieldType::kReal) {
      field.reals.push_back(OGR_F_GetFieldAsDouble(feature_, index));
    } else if (field.type < FieldType::kReal) {
      field.integers.push_back(OGR_F_GetFieldAsInteger64(feature_, index));
    } else {
      field.texts.push_back(text(column));
    }
  }

 private:
  OGRFeatureH feature_;
  const Schema& schema_;
  mutable std::string text_;
};

// Drivers read much faster without the attributes.
void ignore_unused_columns(OGRLayerH layer, const ColumnPlan& plan) {
  std::set<std::string> names(plan.names.begin(), plan.names.end());
  const auto use = [&](std::size_t column) { names.erase(plan.names[column]); };
  std::ranges::for_each(plan.fields, use);
  std::ranges::for_each(plan.values, use);
  if (plan.track_id) use(*plan.track_id);
  std::ranges::for_each(plan.time, use);
  std::vector<std::string> unused(names.begin(), names.end());
  unused.emplace_back("OGR_STYLE");
  if (OGR_L_TestCapability(layer, OLCIgnoreFields) != 0)
    OGR_L_SetIgnoredFields(layer, c_strings(unused).data());
}

// A condition for a layer's features.
class FeatureFilter {
 public:
  // `columns` index the layer's fields; the one after the last is its key.
  FeatureFilter(const ReadJob& job, Clause clause, OGRLayerH layer, std::vector<std::size_t> columns)
      : columns_(std::move(columns)), condition_(job, clause, operands(job, clause, layer, columns_)) {}

  const Condition& condition() const { return condition_; }

  bool keeps(std::int64_t fid, OGRFeatureH feature) {
    for (std::size_t operand = 0; operand < columns_.size(); ++operand) {
      const int field = static_cast<int>(columns_[operand]);
      if (field < OGR_F_GetFieldCount(feature)) {
        condition_.set(operand, feature, field);
      } else {
        condition_.set(operand, fid);
      }
    }
    return condition_.is_met(fid, OGR_F_GetGeometryRef(feature));
  }

 private:
  static std::vector<Condition::TestedColumn> operands(const ReadJob& job, Clause clause, OGRLayerH layer,
                                                       std::span<const std::size_t> columns) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    std::vector<Condition::TestedColumn> list;
    for (const std::size_t column : columns) {
      if (std::cmp_equal(column, OGR_FD_GetFieldCount(definition))) {
        list.push_back({OGR_L_GetFIDColumn(layer), OFTInteger64});
        continue;
      }
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, static_cast<int>(column));
      const bool may_be_text =
          job.lacked_columns[clause] != LackedColumns::kRefused && type_of(field) <= FieldType::kReal;
      list.push_back({OGR_Fld_GetNameRef(field), OGR_Fld_GetType(field), may_be_text});
    }
    return list;
  }

  std::vector<std::size_t> columns_;
  Condition condition_;
};

// Nothing if the type does not tell.
std::optional<bool> is_points(OGRwkbGeometryType type) {
  const OGRwkbGeometryType flat = OGR_GT_Flatten(type);
  return flat == wkbUnknown ? std::nullopt : std::optional(flat == wkbPoint || flat == wkbMultiPoint);
}

void pass_over(OGRwkbGeometryType type, GeometrySorter& sorter) {
  if (const std::optional<bool> points = is_points(type)) sorter.pass_over(*points);
}

}  // namespace

RawLayer read_features(const ReadJob& job, OGRLayerH layer, GdalSession& session,
                       const std::string& default_time) {
  if (OGR_L_GetGeomType(layer) == wkbNone) {
    job.fail("has attributes but no geometry. If its columns hold coordinates, save it as CSV.");
  }
  const Schema schema(job, layer);
  ColumnPlan plan = plan_columns(job, schema.names);
  const TrackOptions& tracks = job.options.tracks;
  if (!default_time.empty() && tracks.time.empty() && !plan.track_id && !tracks.single) {
    if (const auto column = find_column(job, schema.names, default_time)) plan.time = {*column};
  }
  const bool counts_fast = OGR_L_TestCapability(layer, OLCFastFeatureCount) != 0;
  const std::int64_t count = counts_fast ? std::max<std::int64_t>(OGR_L_GetFeatureCount(layer, FALSE), 0) : 0;
  const std::string fid_column = OGR_L_GetFIDColumn(layer);
  std::vector<std::string> filterable = schema.names;
  filterable.push_back(fid_column);
  const bool has_fixes = joins_points(job, plan) && is_points(OGR_L_GetGeomType(layer)).value_or(true);
  ForEachClause<std::optional<FeatureFilter>> filters;
  for (const Clause clause : kClauses) {
    auto columns = columns_in_condition(job, clause, filterable);
    if (columns && (clause == kWhere || has_fixes))
      filters[clause].emplace(job, clause, layer, *std::move(columns));
  }
  auto& [filter, fix_filter] = filters;
  plan.tests_fixes = fix_filter.has_value();
  if (!filter && !fix_filter) ignore_unused_columns(layer, plan);

  GeometrySorter sorter(job, plan, schema.types);
  pass_over(OGR_L_GetGeomType(layer), sorter);
  const std::int64_t first_fid = fid_column.empty() ? 0 : 1;
  std::int64_t end_fid = first_fid + count;
  LayerCursor cursor(layer, job.range);
  std::int64_t read = job.range ? job.range->first : 0;
  for (;; ++read) {
    const FeatureOwner feature = cursor.next();
    if (session.failed()) {
      job.fail(fmt::format("is cut short or damaged after {}: {}", counted(read, "feature"),
                           session.take_failure()));
    }
    if (!feature) break;
    const std::int64_t fid = OGR_F_GetFID(feature.get()) == OGRNullFID ? read : OGR_F_GetFID(feature.get());
    if (fid < INT64_MAX) end_fid = std::max(end_fid, fid + 1);
    FeatureRecord record(feature.get(), schema);
    record.meets_while = fix_filter && fix_filter->keeps(fid, feature.get());
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
    if (filter && !filter->keeps(fid, feature.get())) {
      if (geometry != nullptr) pass_over(OGR_G_GetGeometryType(geometry), sorter);
      sorter.pass_over(record);
    } else if (const std::optional<std::string> fault = find_geojson_fault(feature.get())) {
      sorter.refuse(fid, record, *fault);
    } else {
      sorter.add(fid, geometry, record);
    }
    if ((read + 1) % kFeaturesPerReport == 0) {
      job.advance(read < count ? static_cast<double>(kFeaturesPerReport) / static_cast<double>(count) : 0);
    }
  }
  RawLayer raw = sorter.finish();
  // A shapefile counts the records that its .dbf marks as deleted, and GDAL passes over them.
  if (job.driver == kShapefileDriver)
    raw.tally(Topic::kDeletedRecords, (job.range ? job.range->end : count) - read);
  raw.first_fid = first_fid;
  raw.end_fid = end_fid;
  // Empty GeoJSON has no columns, and yet lacks none.
  const bool is_void = schema.names.empty() && end_fid == first_fid;
  for (const Clause clause : kClauses) {
    const std::optional<FeatureFilter>& applied = filters[clause];
    if (!is_void) note_condition(job, clause, applied ? &applied->condition().lacked() : nullptr, raw);
    if (is_void && !sql_of(job, clause).empty()) raw.has_named[as_option(job, clause)] = true;
  }
  for (auto& [option, found] : raw.has_named) found = is_void || found;
  name_refusals(job, raw);
  return raw;
}

}  // namespace geoarc::io
