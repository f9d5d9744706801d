// GDAL's set-up, its errors as exceptions, and owners for its handles.
#pragma once

#include <cpl_conv.h>
#include <cpl_error.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "io/src/network_gate.h"

namespace geoarc::io {

template <auto kRelease>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    kRelease(handle);
  }
};

template <class Handle, auto kRelease>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

using DatasetOwner = Owner<GDALDatasetH, GDALClose>;
using FeatureOwner = Owner<OGRFeatureH, OGR_F_Destroy>;
using GeometryOwner = Owner<OGRGeometryH, OGR_G_DestroyGeometry>;
using FieldDefinitionOwner = Owner<OGRFieldDefnH, OGR_Fld_Destroy>;
using CrsOwner = Owner<OGRSpatialReferenceH, OSRRelease>;
using TransformOwner = Owner<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation>;
using TextOwner = Owner<char*, VSIFree>;

// Every use of GDAL happens inside a session, one for each thread. The first registers the drivers. While one
// lives, GDAL's errors on its thread are kept instead of printed, and the network is closed. Sessions nest,
// and leave the thread's settings as they found them.
class GdalSession {
 public:
  explicit GdalSession(bool allow_network = false);
  GdalSession(const GdalSession&) = delete;
  GdalSession& operator=(const GdalSession&) = delete;
  ~GdalSession();

  // Sets one of GDAL's configuration options, for this thread and session.
  void configure(const char* key, const char* value);

  // Lets `filter` hear GDAL's messages first, debugging ones too, and swallow those for which it returns
  // true.
  void intercept(std::function<bool(std::string_view)> filter) { filter_ = std::move(filter); }

  bool failed() const { return failure_.has_value(); }

  // The first error since the last call, or "" if there was none.
  std::string take_failure();

  // The first few different warnings since the last call.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

  // The first address that GDAL was kept from fetching, or "".
  std::string refused_url() const { return closed_network_ ? closed_network_->refused_url() : ""; }

  // Throws "CONTEXT: GDAL's message" if GDAL has reported an error, or if `succeeded` is false.
  template <class Exception>
  void check(const std::string& context, bool succeeded = true) {
    if (failed()) throw Exception(context + ": " + take_failure());
    if (!succeeded) throw Exception(context);
  }

 private:
  static void CPL_STDCALL record(CPLErr level, CPLErrorNum number, const char* message);

  ProjNetwork proj_network_;
  std::optional<ClosedNetwork> closed_network_;
  std::function<bool(std::string_view)> filter_;
  std::optional<std::string> failure_;
  std::vector<std::string> warnings_;
  std::vector<std::pair<std::string, std::optional<std::string>>> replaced_options_;
};

// The null-terminated list that GDAL takes options in. It points into `strings`.
std::vector<const char*> c_strings(const std::vector<std::string>& strings);

std::string to_wkt(OGRSpatialReferenceH crs);

// A CRS with longitude or easting first, from WKT, "EPSG:4326" and the like. Null if GDAL cannot read it.
CrsOwner parse_crs(const std::string& definition);

inline constexpr const char* kNoParquet =
    "this GDAL was built without Parquet. Build geoarc with conda-forge's GDAL and its package "
    "libgdal-arrow-parquet, or use the "
    "Python package with pyarrow.";

}  // namespace geoarc::io
