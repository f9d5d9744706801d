// Meshes in netCDF files.
#pragma once

#include <mutex>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// netCDF-C is not safe for threads, so whoever calls it holds this.
std::unique_lock<std::mutex> lock_netcdf();

// By a file's first bytes.
bool is_netcdf(std::string_view head);

// Nothing if it has points, lines or polygons instead, which are for GDAL.
std::optional<RawLayer> read_netcdf(const ReadJob& job);

// For a job whose path is such as "grid:0.25".
RawLayer read_named_grid(const ReadJob& job);

}  // namespace geoarc::io
