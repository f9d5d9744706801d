#include <fmt/core.h>

#include <cmath>

#include "read/formats.h"
#include "read/geojson.h"
#include "read/geometry_sorter.h"
#include "read/where.h"
#include "text.h"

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
  explicit Schema(OGRLayerH layer) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    for (int index = 0; index < OGR_FD_GetFieldCount(definition); ++index) {
      names.emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, index)));
      types.push_back(type_of(OGR_FD_GetFieldDefn(definition, index)));
    }
  }

  std::vector<std::string> names;
  std::vector<FieldType> types;
};

std::string iso_8601(OGRFeatureH feature, int index, FieldType type) {
  constexpr int kUtc = 100;  // GDAL counts quarter hours from it; 0 and 1 mean that no zone is known.
  int year = 0, month = 0, day = 0, hour = 0, minute = 0, zone = 0;
  float second = 0;
  OGR_F_GetFieldAsDateTimeEx(feature, index, &year, &month, &day, &hour, &minute, &second, &zone);
  std::string date = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  if (type == FieldType::kDate) return date;
  const int decimals = second == std::floor(second) ? 0 : 3;
  std::string time =
      fmt::format("{:02}:{:02}:{:0{}.{}f}", hour, minute, second, decimals == 0 ? 2 : 6, decimals);
  if (type == FieldType::kTime) return time;
  if (zone == kUtc) time += "Z";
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
    if (type == FieldType::kReal) return text_ = fmt::format("{}", OGR_F_GetFieldAsDouble(feature_, index));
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
  std::vector<std::string> unused = plan.names;
  const auto use = [&](std::size_t column) { std::erase(unused, plan.names[column]); };
  std::ranges::for_each(plan.fields, use);
  std::ranges::for_each(plan.values, use);
  if (plan.track_id) use(*plan.track_id);
  if (plan.time) use(*plan.time);
  unused.emplace_back("OGR_STYLE");
  if (OGR_L_TestCapability(layer, OLCIgnoreFields) != 0)
    OGR_L_SetIgnoredFields(layer, c_strings(unused).data());
}

void name_refusals(const FileJob& job, Piece& piece) {
  for (const Refusal& refusal : std::exchange(piece.refusals, {})) {
    piece.skipped.push_back(fmt::format("{}: feature {}: {}.", job.name, refusal.fid, refusal.reason));
  }
}

}  // namespace

Piece read_features(const FileJob& job, OGRLayerH layer, GdalSession& session,
                    const std::string& default_time) {
  if (OGR_L_GetGeomType(layer) == wkbNone) {
    job.fail("has attributes but no geometry. If its columns hold coordinates, save it as CSV.");
  }
  const Schema schema(layer);
  ColumnPlan plan = plan_columns(job, schema.names);
  const TrackOptions& tracks = job.options.tracks;
  if (!default_time.empty() && tracks.time.empty() && !plan.track_id && !tracks.single) {
    plan.time = find_column(job, schema.names, default_time);
  }
  const bool counts_fast = OGR_L_TestCapability(layer, OLCFastFeatureCount) != 0;
  const std::int64_t count = counts_fast ? std::max<std::int64_t>(OGR_L_GetFeatureCount(layer, FALSE), 0) : 0;
  const std::string fid_column = OGR_L_GetFIDColumn(layer);
  std::vector<std::string> filterable = schema.names;
  filterable.push_back(fid_column);
  const bool is_filtered = columns_in_condition(job, filterable).has_value();
  if (is_filtered) {
    set_condition(job, layer, session);
  } else {
    ignore_unused_columns(layer, plan);
  }

  GeometrySorter sorter(job, plan, schema.types);
  const std::int64_t first_fid = fid_column.empty() ? 0 : 1;
  std::int64_t end_fid = first_fid + count;
  OGR_L_ResetReading(layer);
  if (job.records && job.records->first > 0) OGR_L_SetNextByIndex(layer, job.records->first);
  for (std::int64_t read = 0;; ++read) {
    const FeatureOwner feature(OGR_L_GetNextFeature(layer));
    if (is_filtered && read == 0) check_condition(job, session);  // A database first looks at it now.
    if (session.failed()) {
      job.fail(fmt::format("is cut short or damaged after {}: {}", counted(read, "feature"),
                           session.take_failure()));
    }
    if (!feature) break;
    const std::int64_t fid = OGR_F_GetFID(feature.get()) == OGRNullFID ? read : OGR_F_GetFID(feature.get());
    if (job.records && fid >= job.records->end) break;
    if (fid < INT64_MAX) end_fid = std::max(end_fid, fid + 1);
    const FeatureRecord record(feature.get(), schema);
    if (const std::optional<std::string> fault = find_geojson_fault(feature.get())) {
      sorter.refuse(fid, record, *fault);
    } else {
      sorter.add(fid, OGR_F_GetGeometryRef(feature.get()), record);
    }
    if ((read + 1) % kFeaturesPerReport == 0) {
      job.advance(read < count ? static_cast<double>(kFeaturesPerReport) / static_cast<double>(count) : 0);
    }
  }
  Piece piece = sorter.finish();
  piece.first_fid = first_fid;
  piece.end_fid = end_fid;
  // Empty GeoJSON has no columns, and yet lacks none.
  const bool is_void = schema.names.empty() && end_fid == first_fid;
  for (auto& [option, found] : piece.has_named) found = is_void || found;
  note_condition(job, is_filtered || is_void, piece);
  name_refusals(job, piece);
  return piece;
}

}  // namespace geoarc::io
