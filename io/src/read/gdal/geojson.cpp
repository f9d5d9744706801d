#include "io/src/read/gdal/geojson.h"

#include <cpl_json.h>

#include <algorithm>
#include <array>

namespace geoarc::io {
namespace {

bool is_about_geometry(std::string_view message) {
  constexpr std::array<std::string_view, 9> kPhrases = {
      "got null object",      "parsing failure",         "Unsupported geometry type",
      "coordinate. Type",     "Invalid coord dimension", "Missing 'coordinates'",
      "Missing 'geometries'", "OGRGeoJSONRead",          "OGRGeoJSONGetCoordinate"};
  return std::ranges::any_of(
      kPhrases, [&](std::string_view phrase) { return message.find(phrase) != std::string_view::npos; });
}

}  // namespace

GeoJsonWatch::GeoJsonWatch(GdalSession& session) : session_(session) {
  session.configure("CPL_DEBUG", "GeoJSON");
  session.intercept([this](std::string_view message) {
    if (!is_about_geometry(message)) return false;
    if (complaint_.empty()) complaint_ = message;
    return true;
  });
}

GeoJsonWatch::~GeoJsonWatch() { session_.intercept({}); }

std::optional<std::string> find_geojson_fault(OGRFeatureH feature) {
  const char* native = OGR_F_GetNativeData(feature);
  if (native == nullptr) return std::nullopt;
  CPLJSONDocument document;
  if (!document.LoadMemory(native)) return std::nullopt;
  const CPLJSONObject geometry = document.GetRoot().GetObj("geometry");
  if (geometry.GetType() != CPLJSONObject::Type::Object) return std::nullopt;
  const CPLJSONObject coordinates = geometry.GetObj("coordinates");
  if (coordinates.GetType() == CPLJSONObject::Type::Array && coordinates.ToArray().Size() == 0)
    return std::nullopt;

  GdalSession session;
  const GeoJsonWatch watch(session);
  const GeometryOwner parsed(
      OGR_G_CreateGeometryFromJson(geometry.Format(CPLJSONObject::PrettyFormat::Plain).c_str()));
  if (watch.complaint().empty()) return std::nullopt;
  return "its geometry has an unknown type, or a coordinate that is no number (" + watch.complaint() + ")";
}

}  // namespace geoarc::io
