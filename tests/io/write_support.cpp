#include "io/write_support.h"

#include <cpl_vsi.h>
#include <ogr_srs_api.h>

#include <csignal>
#include <stdexcept>

namespace geoarc::test {

Dataset open_dataset(const std::string& path) {
  GDALAllRegister();
  Dataset dataset(GDALOpenEx(path.c_str(), 0, nullptr, nullptr, nullptr),
                  [](GDALDatasetH open) { GDALClose(open); });
  if (!dataset) throw std::runtime_error("GDAL cannot open " + path);
  return dataset;
}

WrittenLayer::WrittenLayer(const std::string& path, const std::string& layer)
    : dataset_(open_dataset(path)),
      layer_(layer.empty() ? GDALDatasetGetLayer(dataset_.get(), 0)
                           : GDALDatasetGetLayerByName(dataset_.get(), layer.c_str())) {
  if (layer_ == nullptr) throw std::runtime_error(path + " has no layer " + layer);
  while (OGRFeatureH feature = OGR_L_GetNextFeature(layer_)) features_.push_back(feature);
}

WrittenLayer::~WrittenLayer() {
  for (OGRFeatureH feature : features_) OGR_F_Destroy(feature);
}

int WrittenLayer::index(const char* field) const {
  const int found = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer_), field);
  if (found < 0) throw std::runtime_error(std::string("there is no field ") + field);
  return found;
}

std::vector<std::string> WrittenLayer::names() const {
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer_);
  std::vector<std::string> names(OGR_FD_GetFieldCount(definition));
  for (int i = 0; i < std::ssize(names); ++i)
    names[i] = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i));
  return names;
}

std::string WrittenLayer::type(const char* field) const {
  return OGR_GetFieldTypeName(OGR_Fld_GetType(OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(layer_), index(field))));
}

std::string WrittenLayer::crs_name() const {
  OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer_);
  return crs == nullptr ? "none" : OSRGetName(crs);
}

std::string WrittenLayer::text(std::size_t row, const char* field) const {
  if (OGR_F_IsFieldSetAndNotNull(features_.at(row), index(field)) == 0) return "null";
  return OGR_F_GetFieldAsString(features_.at(row), index(field));
}

double WrittenLayer::real(std::size_t row, const char* field) const {
  return OGR_F_GetFieldAsDouble(features_.at(row), index(field));
}

LonLat WrittenLayer::point(std::size_t row) const {
  OGRGeometryH geometry = OGR_F_GetGeometryRef(features_.at(row));
  return {.lon = OGR_G_GetX(geometry, 0), .lat = OGR_G_GetY(geometry, 0)};
}

std::string WrittenLayer::wkt(std::size_t row) const {
  OGRGeometryH geometry = OGR_F_GetGeometryRef(features_.at(row));
  if (geometry == nullptr) return "null";
  char* text = nullptr;
  OGR_G_ExportToIsoWkt(geometry, &text);
  return std::unique_ptr<char, decltype(&VSIFree)>(text, VSIFree).get();
}

io::Table numbered_points(std::size_t rows, int first) {
  io::Table table(rows);
  table.add("n", io::FieldType::kInteger, [first](std::size_t row) { return first + row; });
  table.set_shapes(io::ShapeType::kPoint, [](std::size_t row, io::Shape& shape) {
    const LonLat point{.lon = static_cast<double>(row % 180), .lat = 1};
    shape.add(io::PartRole::kPoint, {&point, 1});
  });
  return table;
}

FullDisk::FullDisk(std::size_t bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  getrlimit(RLIMIT_FSIZE, &usual_);
  const rlimit limit{.rlim_cur = bytes, .rlim_max = usual_.rlim_max};
  setrlimit(RLIMIT_FSIZE, &limit);
}

FullDisk::~FullDisk() { setrlimit(RLIMIT_FSIZE, &usual_); }

}  // namespace geoarc::test
