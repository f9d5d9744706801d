#include "io/src/write/gdal_fields.h"

#include <cpl_string.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <utility>

#include "engine/src/table/columns/cell_text.h"
#include "io/src/write/json_text.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kDbfTextBytes = 254;
constexpr std::size_t kDbfMaxFields = 255;
constexpr int kDbfRealWidth = 24;
constexpr char kDbfRealDecimals = 15;

OGRFieldType gdal_type(FieldType type, const Format& format) {
  switch (type) {
    case FieldType::kBoolean:
    case FieldType::kInteger: return OFTInteger;
    case FieldType::kInteger64: return OFTInteger64;
    case FieldType::kReal: return format.is_shapefile() ? OFTString : OFTReal;
    case FieldType::kDate: return OFTDate;
    case FieldType::kDateTime: return format.takes_times_as_text() ? OFTString : OFTDateTime;
    default: return OFTString;  // Few formats have a time of day.
  }
}

// GDAL widens a shapefile's text field when it must, but rewrites the file each time.
int dbf_width(const Heading& heading) {
  if (heading.type == FieldType::kReal) return kDbfRealWidth;
  return heading.type == FieldType::kDateTime ? static_cast<int>(kMaxValueText) : 0;
}

bool driver_has_type(GDALDriverH driver, OGRFieldType type) {
  const char* types = GDALGetMetadataItem(driver, GDAL_DMD_CREATIONFIELDDATATYPES, nullptr);
  return types == nullptr ||
         (std::string(types) + ' ').find(OGR_GetFieldTypeName(type) + std::string(" ")) != std::string::npos;
}

}  // namespace

GdalFields::GdalFields(const Output& output, const Format& format, std::vector<Heading> headings)
    : output_(output),
      format_(format),
      is_shapefile_(format.is_shapefile()),
      headings_(std::move(headings)),
      names_(distinct_names(output, format, headings_)) {
  if (is_shapefile_ && headings_.size() > kDbfMaxFields) {
    fail_to_write(output, "a shapefile has at most 255 columns. Copy fewer fields, or write a .gpkg");
  }
  GDALDriverH driver = GDALGetDriverByName(format.driver.c_str());
  for (Heading& heading : headings_) {
    if (heading.type == FieldType::kDate && !driver_has_type(driver, OFTDate))
      heading.type = FieldType::kText;
  }
}

void GdalFields::create(OGRLayerH layer) {
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  first_field_ = OGR_FD_GetFieldCount(definition);
  for (std::size_t column = 0; column < headings_.size(); ++column) {
    const Heading& heading = headings_[column];
    const TextOwner escaped(CPLEscapeString(names_[column].c_str(), -1, CPLES_XML));
    const FieldDefinitionOwner field(
        OGR_Fld_Create(format_.syntax == Syntax::kKml ? escaped.get() : names_[column].c_str(),
                       gdal_type(heading.type, format_)));
    if (heading.type == FieldType::kBoolean) OGR_Fld_SetSubType(field.get(), OFSTBoolean);
    if (is_shapefile_ && dbf_width(heading) > 0) OGR_Fld_SetWidth(field.get(), dbf_width(heading));
    if (OGR_L_CreateField(layer, field.get(), TRUE) != OGRERR_NONE ||
        OGR_FD_GetFieldCount(definition) != first_field_ + static_cast<int>(column) + 1) {
      fail_to_write(
          output_, fmt::format("this format cannot hold the column {}. Write a .gpkg or .csv", heading.name));
    }
  }
}

void GdalFields::set(OGRFeatureH feature, std::span<const Cell> cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const int field = first_field_ + static_cast<int>(column);
    const auto& value = cells[column].value;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      OGR_F_SetFieldInteger64(feature, field, *integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
      set_real(feature, column, *real);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      set_text(feature, column, *text);
    } else {
      OGR_F_SetFieldNull(feature, field);
    }
  }
}

void GdalFields::set_real(OGRFeatureH feature, std::size_t column, double value) {
  const bool is_time = headings_[column].type == FieldType::kDateTime;
  if (!is_time && !is_shapefile_) {
    OGR_F_SetFieldDouble(feature, first_field_ + static_cast<int>(column), value);
    return;
  }
  std::array<char, kDbfRealWidth + kMaxValueText> text;
  if (is_time) {
    // GDAL keeps milliseconds, and would round 59.9996 s up to a 60th second.
    const double seconds = format_.takes_times_as_text() ? value : std::round(value * 1000) / 1000;
    set_text(feature, column, {text.data(), put_time(text.data(), seconds)});
  } else {
    text.fill(' ');
    const char* end = put_real(text.data() + kDbfRealWidth, value);
    set_text(feature, column, {end - kDbfRealWidth, end});
  }
}

void GdalFields::set_text(OGRFeatureH feature, std::size_t column, std::string_view text) {
  if (is_shapefile_ && text.size() > kDbfTextBytes) {
    fail_to_write(output_, fmt::format("column {} has a text of {} bytes, and a shapefile holds {}. Write a "
                                       ".gpkg, or leave the column out",
                                       headings_[column].name, text.size(), kDbfTextBytes));
  }
  if (!format_.holds_text(text)) {
    fail_to_write(
        output_,
        fmt::format("{} would change the text {} in column {}. Write a .csv, or leave the column out",
                    format_.driver, in_quotes(text), headings_[column].name));
  }
  text_ = text;
  if (format_.syntax == Syntax::kJson) has_json_marks_ |= mark_json_text(text_);
  const int field = first_field_ + static_cast<int>(column);
  // GDAL ignores a date that it cannot parse, which would leave the last row's in place.
  const bool is_date =
      headings_[column].type == FieldType::kDate || headings_[column].type == FieldType::kDateTime;
  if (is_date) OGR_F_SetFieldNull(feature, field);
  OGR_F_SetFieldString(feature, field, text_.c_str());
  if (is_date && OGR_F_IsFieldNull(feature, field) != 0) {
    fail_to_write(output_, fmt::format("'{}' in column {} is no date", text, headings_[column].name));
  }
}

void GdalFields::finish(const std::filesystem::path& file) const {
  if (has_json_marks_) remove_json_marks(output_, file);
  if (!is_shapefile_) return;
  constexpr std::streamoff kRecordBytes = 32;  // The header, then one such record for each field.
  constexpr std::streamoff kTypeAt = 11;
  constexpr std::streamoff kDecimalsAt = 17;
  std::fstream dbf(std::filesystem::path(file).replace_extension(".dbf"),
                   std::ios::in | std::ios::out | std::ios::binary);
  std::streamoff record = 0;
  for (const Heading& heading : headings_) {
    record += kRecordBytes;
    if (heading.type != FieldType::kReal) continue;
    dbf.seekp(record + kTypeAt).put('N');
    dbf.seekp(record + kDecimalsAt).put(kDbfRealDecimals);
  }
  dbf.close();
  if (dbf.fail()) fail_to_write(output_, errno);
}

}  // namespace geoarc::io
