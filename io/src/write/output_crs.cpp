#include "io/src/write/output_crs.h"

#include <cpl_string.h>
#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "io/src/write/target.h"

namespace geoarc::io {

bool is_plainly_wgs84(const std::string& crs_wkt) {
  return crs_wkt == SRS_WKT_WGS84_LAT_LONG || crs_wkt == "EPSG:4326";
}

OutputCrs::OutputCrs(const Output& output, const Format& format, const std::string& crs_wkt)
    : output_(output), crs_(parse_crs(crs_wkt)) {
  if (!crs_) fail_to_write(output, "its CRS is unreadable");
  const bool is_rfc_7946 = CPLFetchBool(c_strings(output.creation_options).data(), "RFC7946", false);
  const CrsRecord record = is_rfc_7946 ? CrsRecord::kNone : format.crs_record;
  if (record == CrsRecord::kAny || is_plainly_wgs84(crs_wkt)) return;
  if (record != CrsRecord::kNone) {
    const bool has_code = OSRGetAuthorityCode(crs_.get(), nullptr) != nullptr;
    CrsOwner coded = has_code ? parse_crs(crs_wkt) : find_registered_crs(crs_.get());
    if (coded && (record == CrsRecord::kByCode || EQUAL(OSRGetAuthorityName(coded.get(), nullptr), "EPSG"))) {
      crs_ = std::move(coded);
      return;
    }
  }
  const std::optional<Crs> source = describe_crs(crs_.get());
  if (source && !is_wgs84(*source)) start_moving(format, *source);
  crs_ = parse_crs(SRS_WKT_WGS84_LAT_LONG);
}

void OutputCrs::start_moving(const Format& format, const Crs& source) {
  const auto find = [&](bool allows_ballpark) {
    return gdal_crs_library().transform({source, wgs84().wkt, allows_ballpark, false, false});
  };
  if (!find(false)) {
    fail_to_write(output_,
                  fmt::format("{} cannot record the CRS {}, and PROJ knows no way from that to WGS 84. "
                              "Write a .gpkg, .fgb or .shp",
                              format.driver, in_quotes(source.name)));
  }
  to_wgs84_ = find(true);
  output_.notify(fmt::format("{}: its geometry is moved to WGS 84, as {} needs. Columns stay on {}.",
                             target_name(output_), format.driver, source.name));
}

void OutputCrs::move(std::span<LonLat> vertices) const {
  if (!to_wgs84_) return;
  const std::vector<LonLat> before(vertices.begin(), vertices.end());
  to_wgs84_(vertices);
  for (std::size_t index = 0; index < vertices.size(); ++index) {
    LonLat& vertex = vertices[index];
    if (std::isinf(vertex.lon))
      fail_to_write(output_, "PROJ cannot move one of its points to WGS 84. Write a .gpkg, .fgb or .shp");
    // A vertex on 180 must not jump to the map's other edge.
    vertex.lon += 360 * std::round((before[index].lon - vertex.lon) / 360);
  }
}

}  // namespace geoarc::io
