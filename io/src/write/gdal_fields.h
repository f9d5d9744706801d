// A table's columns as the fields of a GDAL layer.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/src/gdal_session.h"
#include "io/src/write/format.h"

namespace geoarc::io {

// GDAL prints a shapefile's reals with a fixed number of decimals, which loses small ones. So they are given
// to it as text in their shortest exact form, and finish() declares those columns numeric.
class GdalFields {
 public:
  GdalFields(const Output& output, const Format& format, std::vector<Heading> headings);

  const std::vector<std::string>& names() const { return names_; }

  void create(OGRLayerH layer);
  void set(OGRFeatureH feature, std::span<const Cell> cells);

  // Call it once GDAL has closed the file.
  void finish(const std::filesystem::path& file) const;

 private:
  void set_real(OGRFeatureH feature, std::size_t column, double value);
  void set_text(OGRFeatureH feature, std::size_t column, std::string_view text);

  const Output& output_;
  Format format_;
  bool is_shapefile_;
  std::vector<Heading> headings_;
  std::vector<std::string> names_;
  int first_field_ = 0;  // Some formats bring fields of their own.
  std::string text_;
  bool has_json_marks_ = false;
};

}  // namespace geoarc::io
