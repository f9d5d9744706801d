// The readers of each kind of file. Each returns the file's own coordinates.
#pragma once

#include <optional>
#include <string>

#include "gdal_session.h"
#include "read/files.h"
#include "read/piece.h"

namespace geoarc::io {

// Opens streams and archives, and picks the reader.
Piece read_file(FileJob job);

// Whether a file is a table by its name and its first bytes alone.
bool is_plain_table(const std::string& path, std::string_view head);

// Text in rows and columns.
Piece read_table(const FileJob& job);

// The name of the GDAL driver that knows this file, or "".
std::string identify_driver(const FileJob& job);

// Anything that GDAL reads.
Piece read_dataset(const FileJob& job, const std::string& driver);

// The span of a GeoPackage's or FlatGeobuf's fids, if a range of them can be read without those before it.
std::optional<FeatureRange> seekable_fids(const FileJob& job, const std::string& driver);

// The one layer that the options name or that suits the job.
OGRLayerH pick_layer(const FileJob& job, GDALDatasetH dataset);

// The features of an open layer. `default_time` is the column to use if the options name none.
Piece read_features(const FileJob& job, OGRLayerH layer, GdalSession& session,
                    const std::string& default_time = "");

// GPX keeps the times and values of its tracks and routes in a layer of points. This adds them to the lines.
void add_gpx_fixes(const FileJob& job, GDALDatasetH dataset, OGRLayerH lines, GdalSession& session,
                   Piece& piece);

// Throws InputError if the files of a shapefile are cut short or disagree, which GDAL often lets pass.
void check_shapefile(const FileJob& job, const std::string& shp_path);

// Copies a shapefile into `folder`, where GDAL may rebuild its index, and returns the copy's path.
std::string copy_shapefile(const FileJob& job, MemoryFolder& folder);

// The geometry of a local shapefile of points or lines, without Z and M, on all threads and several times
// faster than through GDAL. Nothing, if the file or the job needs more.
std::optional<Piece> read_plain_shapefile(const FileJob& job);

}  // namespace geoarc::io
