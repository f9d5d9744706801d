// A sparse grid as a GeoTIFF or as a finished picture.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/grid.h"
#include "geoarc/io/output.h"

namespace geoarc::io {

inline constexpr double kMaxRasterCells = 1e9;  // The globe at 0.01 degree has 648 million.

struct RasterBand {
  std::string name;                             // Such as "count" or "length (m)". It labels the colour bar.
  std::function<double(std::size_t)> value_at;  // For each occupied cell. NaN: none.
  bool is_amount = false;  // A count or a length: a picture shows it on a log scale if it ranges widely.
};

struct Raster {
  double cell_deg = 1;
  std::size_t cells = 0;  // Occupied ones, in any order.
  std::function<CellPlace(std::size_t)> cell_at{};
  std::vector<RasterBand> bands{};
  std::optional<Box> extent{};  // Widened to whole cells. By default, that of the occupied cells.
  std::string crs_wkt = "EPSG:4326";

  // For a picture.
  std::size_t shown_band = 0;
  std::string title{};
  std::vector<Lines> overlays{};
};

// Whether the extension, or the format, is that of GeoTIFF or PNG.
bool is_raster(const Output& output);
bool is_png(const Output& output);

// check_target(), and that is_raster() holds.
void check_raster_target(const Output& output, std::span<const std::string> input_paths = {});

// Throws InputError, with a --cell and a --bbox that would do, past kMaxRasterCells. write_raster() does
// the same; this is for an extent that is known before the work.
void check_raster_size(double cell_deg, const Box& extent);

// The same for a raster that will hold at least these points.
void check_raster_size(double cell_deg, const Points& points);

void write_raster(const Raster& raster, const Output& output);

}  // namespace geoarc::io
