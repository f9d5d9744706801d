// What geoarc reads for itself of the text that GDAL reads. GDAL takes a number up to its first bad
// character, so 5O.5 is 5 and a word is 0, and it leaves out the times of KML's tracks.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::io {

struct TextFault {
  std::size_t offset = 0;
  std::string reason;
};

// Each finds the first damaged number or position.
std::optional<TextFault> find_wkt_fault(std::string_view wkt);
std::optional<TextFault> find_gmt_fault(std::string_view text);
std::optional<TextFault> find_gpx_fault(std::string_view xml, bool checks_heights);
std::optional<TextFault> find_kml_fault(std::string_view xml);
std::optional<TextFault> find_gml_fault(std::string_view xml);

struct KmlTrack {
  std::vector<LonLat> vertices;
  std::vector<double> times_s;
};

// Adds each gx:Track that has times.
std::optional<TextFault> find_kml_tracks(std::string_view xml, std::vector<KmlTrack>& tracks);

}  // namespace geoarc::io
