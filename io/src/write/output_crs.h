// How an output keeps its datum: it records the CRS, or its geometry moves to the one that its format
// assumes.
#pragma once

#include <span>
#include <string>

#include "io/src/read/gdal/crs.h"
#include "io/src/write/format.h"

namespace geoarc::io {

// Told without opening PROJ's database, so another spelling of WGS 84 gives false.
bool is_plainly_wgs84(const std::string& crs_wkt);

// Use it inside a GdalSession.
class OutputCrs {
 public:
  // Throws OutputError if the format cannot record this CRS and PROJ cannot leave it.
  OutputCrs(const Output& output, const Format& format, const std::string& crs_wkt);

  // The one for the layer.
  OGRSpatialReferenceH handle() const { return crs_.get(); }

  // Brings degrees on the table's CRS to the layer's.
  void move(std::span<LonLat> vertices) const;

 private:
  void start_moving(const Format& format, const Crs& source);

  const Output& output_;
  CrsOwner crs_;
  CrsLibrary::Transform to_wgs84_;
};

}  // namespace geoarc::io
