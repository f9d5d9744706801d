// The readers of each kind of file. Each returns the file's own coordinates.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/src/table/source/raw_layer.h"
#include "io/src/gdal_session.h"
#include "io/src/read/files.h"

namespace geoarc::io {

inline constexpr const char* kShapefileDriver = "ESRI Shapefile";

// Opens streams and archives, and picks the reader.
RawLayer read_file(ReadJob job);

// Whether a file is a table by its name and its first bytes alone.
bool is_plain_table(const std::string& path, std::string_view head);

// Text in rows and columns.
RawLayer read_table(const ReadJob& job);

// The name of the GDAL driver that knows this file, or "".
std::string identify_driver(const ReadJob& job);

// Anything that GDAL reads.
RawLayer read_dataset(ReadJob job, const std::string& driver);

// The span of a GeoPackage's or FlatGeobuf's fids, if a range of them can be read without those before it.
std::optional<FeatureRange> seekable_fids(const ReadJob& job, const std::string& driver);

// The one layer that the options name or that suits the job.
OGRLayerH pick_layer(const ReadJob& job, GDALDatasetH dataset);

// The features of an open layer. `default_time` is the column to use if the options name none.
RawLayer read_features(const ReadJob& job, OGRLayerH layer, GdalSession& session,
                       const std::string& default_time = "");

// GPX keeps the times and values of its tracks and routes in a layer of points. This adds them to the lines.
void add_gpx_fixes(const ReadJob& job, GDALDatasetH dataset, OGRLayerH lines, GdalSession& session,
                   RawLayer& raw);

// Makes tracks, with their names, of the lines that were read from this layer.
void take_lines_for_tracks(OGRLayerH lines, RawLayer& raw);

// For GPX, KML, GML and GMT that GDAL has read: throws InputError for a damaged number, and adds the times of
// KML's tracks.
void check_markup(const ReadJob& job, OGRLayerH layer, RawLayer& raw);

// Throws InputError if the files of a shapefile are cut short or disagree, which GDAL often lets pass.
void check_shapefile(const ReadJob& job, const std::string& shp_path);

// Copies a checked shapefile that lacks its .shx into `folder`, adds one, and returns the copy's path.
std::string copy_shapefile(const ReadJob& job, MemoryFolder& folder);

// What GDAL needs so that it loses neither digits nor M values.
std::vector<std::string> shapefile_open_options(const ReadJob& job);

inline bool needs_attributes(const ReadOptions& options) {
  return !options.where.empty() || !options.fields.empty() || !options.fields_if_present.empty() ||
         !options.values.empty() || !options.tracks.id.empty() || !options.tracks.time.empty() ||
         options.tracks.single;
}

// The geometry of a local shapefile of points or lines, without Z and M, on all threads and several times
// faster than through GDAL. Nothing, if the file or the job needs more.
std::optional<RawLayer> read_plain_shapefile(const ReadJob& job);

}  // namespace geoarc::io
