#include "read/where.h"

#include "text.h"

namespace geoarc::io {
namespace {

bool is_name_byte(char c) { return is_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0; }

// The words that can be column names, in lower case.
std::vector<std::string> names_in(std::string_view condition) {
  std::vector<std::string> names;
  while (!condition.empty()) {
    const char first = condition.front();
    std::size_t length = 1;
    if (first == '\'' || first == '"') {
      length = std::min(condition.find(first, 1), condition.size() - 1) + 1;
      if (first == '"' && length > 1) names.push_back(lower_case(condition.substr(1, length - 2)));
    } else if (is_name_byte(first)) {
      while (length < condition.size() && is_name_byte(condition[length])) ++length;
      std::string word = lower_case(condition.substr(0, length));
      if (!is_digit(first) &&
          !is_one_of(word, {"and", "or", "not", "in", "is", "null", "like", "ilike", "between"})) {
        names.push_back(std::move(word));
      }
    }
    condition.remove_prefix(length);
  }
  return names;
}

OGRLayerH create_layer(GDALDatasetH dataset, std::span<const Field> columns) {
  OGRLayerH layer = GDALDatasetCreateLayer(dataset, "rows", nullptr, wkbNone, nullptr);
  for (const Field& column : columns) {
    const OGRFieldType number_type = column.type == FieldType::kReal ? OFTReal : OFTInteger64;
    const FieldDefinitionOwner definition(
        OGR_Fld_Create(column.name.c_str(), column.type == FieldType::kText ? OFTString : number_type));
    OGR_L_CreateField(layer, definition.get(), FALSE);
  }
  return layer;
}

void set_cell(OGRFeatureH feature, int index, const Field& column, std::size_t row) {
  if (column.is_null[row] != 0) {
    OGR_F_SetFieldNull(feature, index);
  } else if (column.type == FieldType::kText) {
    OGR_F_SetFieldString(feature, index, std::string(column.texts[row]).c_str());
  } else if (column.type == FieldType::kReal) {
    OGR_F_SetFieldDouble(feature, index, column.reals[row]);
  } else {
    OGR_F_SetFieldInteger64(feature, index, column.integers[row]);
  }
}

}  // namespace

std::optional<std::vector<std::size_t>> columns_in_condition(const FileJob& job,
                                                             std::span<const std::string> names) {
  if (job.options.where.empty()) return std::nullopt;
  const std::vector<std::string> mentioned = names_in(job.options.where);
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (std::ranges::find(mentioned, lower_case(names[column])) != mentioned.end()) columns.push_back(column);
  }
  const auto is_built_in = [](const std::string& name) { return name == "fid" || name.starts_with("ogr_"); };
  if (columns.empty() && !mentioned.empty() && std::ranges::none_of(mentioned, is_built_in))
    return std::nullopt;
  return columns;
}

void note_condition(const FileJob& job, bool applied, Piece& piece) {
  if (job.options.where.empty()) return;
  piece.has_named["--where " + in_quotes(job.options.where)] = applied;
  if (!applied) piece.notice("has none of the columns in --where, so all its features were read.");
}

void check_condition(const FileJob& job, GdalSession& session, bool accepted) {
  session.check<InputError>(job.name + ": cannot apply --where " + in_quotes(job.options.where), accepted);
}

void set_condition(const FileJob& job, OGRLayerH layer, GdalSession& session) {
  check_condition(job, session, OGR_L_SetAttributeFilter(layer, job.options.where.c_str()) == OGRERR_NONE);
}

BigVector<std::uint8_t> evaluate_condition(const FileJob& job, std::span<const Field> columns,
                                           std::size_t rows) {
  constexpr std::size_t kBatchRows = 16384;
  constexpr const char* kMemoryDriver = GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 11, 0) ? "MEM" : "Memory";
  GdalSession session;
  BigVector<std::uint8_t> meets(rows);
  for (std::size_t begin = 0; begin < rows; begin += kBatchRows) {
    const DatasetOwner dataset(
        GDALCreate(GDALGetDriverByName(kMemoryDriver), "", 0, 0, 0, GDT_Unknown, nullptr));
    OGRLayerH layer = create_layer(dataset.get(), columns);
    const FeatureOwner feature(OGR_F_Create(OGR_L_GetLayerDefn(layer)));
    for (std::size_t row = begin; row < std::min(rows, begin + kBatchRows); ++row) {
      for (std::size_t index = 0; index < columns.size(); ++index) {
        set_cell(feature.get(), static_cast<int>(index), columns[index], row);
      }
      OGR_F_SetFID(feature.get(), static_cast<GIntBig>(row) + 1);
      std::ignore = OGR_L_SetFeature(layer, feature.get());
    }
    set_condition(job, layer, session);
    while (const FeatureOwner match{OGR_L_GetNextFeature(layer)}) {
      meets[static_cast<std::size_t>(OGR_F_GetFID(match.get()) - 1)] = 1;
    }
  }
  check_condition(job, session);
  return meets;
}

}  // namespace geoarc::io
