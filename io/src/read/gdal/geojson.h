// GDAL's GeoJSON driver drops a geometry, or a part of one, that has a null coordinate or an unknown type. It
// does not say which feature that was, and some versions say nothing but in a debugging message.
#pragma once

#include <optional>
#include <string>

#include "io/src/gdal_session.h"

namespace geoarc::io {

// Listens for such messages on a session, while it lives.
class GeoJsonWatch {
 public:
  explicit GeoJsonWatch(GdalSession& session);
  GeoJsonWatch(const GeoJsonWatch&) = delete;
  GeoJsonWatch& operator=(const GeoJsonWatch&) = delete;
  ~GeoJsonWatch();

  // The first one, or "".
  const std::string& complaint() const { return complaint_; }

 private:
  GdalSession& session_;
  std::string complaint_;
};

// What is wrong with the geometry of a feature that was read with the open option NATIVE_DATA.
std::optional<std::string> find_geojson_fault(OGRFeatureH feature);

}  // namespace geoarc::io
