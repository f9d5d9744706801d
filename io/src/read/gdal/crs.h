// Coordinate reference systems through GDAL.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/src/table/geometry/crs.h"
#include "io/src/gdal_session.h"

namespace geoarc::io {

// The CRS with an authority's code that differs from this one in name at most, or null. The search is slow.
CrsOwner find_registered_crs(OGRSpatialReferenceH source);

// Nothing for a CRS that says nothing of a place on a body, such as GeoPackage's "undefined".
std::optional<Crs> describe_crs(OGRSpatialReferenceH source);

// The CRS of a .prj file's text, if it is the usual one for WGS 84.
std::optional<Crs> known_crs(std::string_view prj);

const CrsLibrary& gdal_crs_library();

}  // namespace geoarc::io
