#include "io/src/write/format.h"

#include <cpl_string.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/src/gdal_session.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

// GDAL drops up to three digits from a number with a run of 0s or 9s, and 17 must remain.
constexpr const char* kJsonDigits = "SIGNIFICANT_FIGURES=20";

constexpr std::size_t kDbfNameBytes = 10;

Format format_for(const std::string& driver) {
  constexpr CrsRecord kAnyCrs = CrsRecord::kAny;
  const Format exact[] = {
      {"CSV", kAnyCrs, Syntax::kBinary},
      {"ESRI Shapefile", kAnyCrs, Syntax::kBinary, {"ENCODING=UTF-8"}},
      {"GPKG", kAnyCrs, Syntax::kBinary},
      {"SQLite", kAnyCrs, Syntax::kBinary, {"LAUNDER=NO"}},
      // Its index would reorder the rows, and drop those without geometry.
      {"FlatGeobuf", kAnyCrs, Syntax::kBinary, {"SPATIAL_INDEX=NO"}},
      {"GeoJSON", CrsRecord::kByCode, Syntax::kJson, {kJsonDigits, "WRITE_NON_FINITE_VALUES=YES"}},
      {"GeoJSONSeq", CrsRecord::kNone, Syntax::kJson, {kJsonDigits, "COORDINATE_PRECISION=-1"}},
      {"Parquet", kAnyCrs, Syntax::kBinary},
      {"Arrow", kAnyCrs, Syntax::kBinary},
  };
  const Format rounding[] = {
      {"KML", CrsRecord::kNone, Syntax::kKml},
      {"LIBKML", CrsRecord::kNone, Syntax::kKml},
      {"GPX", CrsRecord::kNone, Syntax::kGpx},
      {"GML", CrsRecord::kByEpsgCode, Syntax::kOther},  // With another code, its axes read back swapped.
      {"OGR_GMT", kAnyCrs, Syntax::kGmt},
      {"OpenFileGDB", kAnyCrs, Syntax::kBinary},
      // These have no geometry, so there is nothing to move.
      {"XLSX", kAnyCrs, Syntax::kSheet},
      {"ODS", kAnyCrs, Syntax::kSheet},
  };
  if (const auto* found = std::ranges::find(exact, driver, &Format::driver); found != std::end(exact)) {
    Format format = *found;
    format.keeps_all_digits = true;
    return format;
  }
  const auto* found = std::ranges::find(rounding, driver, &Format::driver);
  return found == std::end(rounding) ? Format{driver} : *found;
}

// With an underscore for each character that the format cannot hold.
std::string legal_name(const Format& format, std::string name) {
  for (char& c : name) {
    const bool is_plain = is_letter(c) || is_digit(c) || (c & 0x80) != 0;
    const bool is_control = static_cast<unsigned char>(c) < ' ' && format.syntax != Syntax::kBinary;
    if (is_control || (format.needs_plain_names() && !is_plain)) c = '_';
  }
  return format.needs_plain_names() && (name.empty() || is_digit(name[0])) ? "_" + name : name;
}

// Drivers that connect to a server or keep their rows in memory have no extension.
bool writes_vector_files(GDALDriverH driver) {
  return std::ranges::all_of(
      std::initializer_list<const char*>{GDAL_DCAP_VECTOR, GDAL_DCAP_CREATE, GDAL_DMD_EXTENSIONS},
      [&](const char* key) {
        const char* value = GDALGetMetadataItem(driver, key, nullptr);
        return value != nullptr && *value != '\0';
      });
}

void refuse_parquet(const std::string& name) {
  if (lower_case(name) == "parquet") throw UsageError(kNoParquet + std::string(" Or write a .fgb or .gpkg"));
}

std::string driver_named(const std::string& name) {
  GDALDriverH driver = GDALGetDriverByName(name.c_str());
  if (driver == nullptr || !writes_vector_files(driver)) {
    refuse_parquet(name);
    throw UsageError(fmt::format(
        "this GDAL writes no vector file format called '{}'. Try CSV, GPKG, FlatGeobuf, GeoJSON or "
        "'ESRI Shapefile'; `ogrinfo --formats` lists the rest",
        name));
  }
  return GDALGetDriverShortName(driver);
}

std::string driver_for_extension(const Output& output) {
  const std::string extension = extension_of(output.path);
  // Several drivers claim these.
  const std::map<std::string, std::string> preferred = {
      {"json", "GeoJSON"}, {"kml", "KML"}, {"xml", "GML"}, {"ndjson", "GeoJSONSeq"}, {"jsonl", "GeoJSONSeq"}};
  if (preferred.contains(extension)) return preferred.at(extension);
  for (int i = 0; i < GDALGetDriverCount() && !extension.empty(); ++i) {
    GDALDriverH driver = GDALGetDriver(i);
    if (!writes_vector_files(driver)) continue;
    const CPLStringList claimed(CSLTokenizeString(GDALGetMetadataItem(driver, GDAL_DMD_EXTENSIONS, nullptr)));
    if (claimed.FindString(extension.c_str()) >= 0) return GDALGetDriverShortName(driver);
  }
  refuse_parquet(extension);
  throw UsageError(fmt::format(
      "{}: this GDAL writes no vector format with that extension. Use .csv, .gpkg, .fgb, .geojson or .shp, "
      "or name a format with -f",
      output.path));
}

bool is_csv(const Output& output) {
  if (!output.format.empty()) return lower_case(output.format) == "csv";
  const std::string extension = extension_of(output.path);
  return extension == "csv" || extension == "tsv" || extension == "txt" ||
         (extension.empty() && writes_to_stream(output));
}

}  // namespace

bool Format::holds_text(std::string_view text) const {
  const auto has_any = [&](std::string_view barred) {
    return text.find_first_of(barred) != std::string_view::npos;
  };
  if (syntax == Syntax::kBinary || syntax == Syntax::kJson) return text.find('\0') == std::string_view::npos;
  if (syntax == Syntax::kGmt && has_any("\"\\\r")) return false;
  if (syntax == Syntax::kGpx && (text.starts_with('<') || text.starts_with("&lt;") || has_any("\n")))
    return false;
  if (driver == "LIBKML" && text.find("]]>") != std::string_view::npos)
    return false;  // It ends a CDATA section.
  return std::ranges::none_of(text,
                              [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; });
}

Format table_format(const Output& output) {
  if (is_csv(output)) return format_for("CSV");
  const GdalSession session;
  Format format =
      format_for(output.format.empty() ? driver_for_extension(output) : driver_named(output.format));
  if (format.is_shapefile() && (writes_to_stream(output) || !output.path.ends_with(".shp"))) {
    throw UsageError(
        fmt::format("{}: a shapefile needs a name that ends in .shp, in lower case", target_name(output)));
  }
  return format;
}

std::vector<std::string> with_defaults(std::vector<std::string> options,
                                       const std::vector<std::string>& defaults) {
  for (const std::string& option : defaults) {
    const std::string name = option.substr(0, option.find('='));
    if (CSLFindName(c_strings(options).data(), name.c_str()) < 0) options.push_back(option);
  }
  return options;
}

std::vector<std::string> distinct_names(const Output& output, const Format& format,
                                        const std::vector<Heading>& headings) {
  const std::size_t max_bytes = format.is_shapefile() ? kDbfNameBytes : std::string::npos;
  std::vector<std::string> names = distinct_names(headings, std::bind_front(legal_name, format), max_bytes);
  std::string changes;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    if (names[i] != headings[i].name)
      changes += fmt::format("{}{} is {}", changes.empty() ? "" : ", ", headings[i].name, names[i]);
  }
  if (!changes.empty()) {
    const std::string limit = format.is_shapefile() ? fmt::format(" and have at most {} bytes", max_bytes)
                              : format.needs_plain_names() ? " and be single words"
                                                           : "";
    output.notify(fmt::format("{}: column names must differ{}, so {}.", target_name(output), limit, changes));
  }
  return names;
}

}  // namespace geoarc::io
