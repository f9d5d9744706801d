#include "write/format.h"

#include <cpl_string.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "gdal_session.h"
#include "write/target.h"

namespace geoarc::io {
namespace {

// GDAL drops up to three digits from a number with a run of 0s or 9s, and 17 must remain.
constexpr const char* kJsonDigits = "SIGNIFICANT_FIGURES=20";

Format format_for(const std::string& driver) {
  const Format exact[] = {
      {.driver = "CSV"},
      {.driver = "ESRI Shapefile", .layer_options = {"ENCODING=UTF-8"}},
      {.driver = "GPKG", .is_database = true},
      {.driver = "SQLite", .layer_options = {"LAUNDER=NO"}, .is_database = true},
      // Its index would reorder the rows, and drop those without geometry.
      {.driver = "FlatGeobuf", .layer_options = {"SPATIAL_INDEX=NO"}},
      {.driver = "GeoJSON", .layer_options = {kJsonDigits, "WRITE_NON_FINITE_VALUES=YES"}},
      {.driver = "GeoJSONSeq", .layer_options = {kJsonDigits, "COORDINATE_PRECISION=-1"}},
      {.driver = "Parquet"},
      {.driver = "Arrow"},
  };
  const auto* found = std::ranges::find(exact, driver, &Format::driver);
  if (found == std::end(exact)) return {.driver = driver};
  Format format = *found;
  format.keeps_all_digits = true;
  return format;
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

std::string driver_named(const std::string& name) {
  GDALDriverH driver = GDALGetDriverByName(name.c_str());
  if (driver == nullptr || !writes_vector_files(driver)) {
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
  throw UsageError(fmt::format(
      "{}: this GDAL writes no vector format with that extension. Use .csv, .gpkg, .fgb, .geojson or .shp, "
      "or name a format with -f",
      output.path));
}

bool is_csv(const Output& output) {
  if (!output.format.empty()) return lower_case(output.format) == "csv";
  const std::string extension = extension_of(output.path);
  return extension == "csv" || extension == "tsv" || extension == "txt" ||
         (extension.empty() && is_stream(output));
}

}  // namespace

Format table_format(const Output& output) {
  if (is_csv(output)) return format_for("CSV");
  const GdalSession session;
  Format format =
      format_for(output.format.empty() ? driver_for_extension(output) : driver_named(output.format));
  if (format.is_shapefile() && (is_stream(output) || !output.path.ends_with(".shp"))) {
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

std::string unused_name(const std::string& name, const std::vector<std::string>& taken,
                        std::size_t max_bytes) {
  for (int number = 1;; ++number) {
    const std::string suffix = number == 1 ? "" : fmt::format("_{}", number);
    std::string candidate = cut_at_character(name, max_bytes - suffix.size()) + suffix;
    const auto clashes = [&](const std::string& other) { return EQUAL(other.c_str(), candidate.c_str()); };
    if (std::ranges::none_of(taken, clashes)) return candidate;
  }
}

std::vector<std::string> distinct_names(const Output& output, const std::vector<Heading>& headings,
                                        std::size_t max_bytes) {
  // A name that fits is kept, even if a longer one before it would be cut to the same.
  std::vector<std::string> names(headings.size());
  for (std::size_t i = 0; i < headings.size(); ++i) {
    if (unused_name(headings[i].name, names, max_bytes) == headings[i].name) names[i] = headings[i].name;
  }
  std::string changes;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    if (!names[i].empty()) continue;
    names[i] = unused_name(headings[i].name, names, max_bytes);
    changes += fmt::format("{}{} is {}", changes.empty() ? "" : ", ", headings[i].name, names[i]);
  }
  if (!changes.empty()) {
    const std::string limit =
        max_bytes == std::string::npos ? "" : fmt::format(" and have at most {} bytes", max_bytes);
    output.notify(fmt::format("{}: column names must differ{}, so {}.", target_name(output), limit, changes));
  }
  return names;
}

}  // namespace geoarc::io
