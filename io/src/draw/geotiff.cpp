#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <vector>

#include "io/src/draw/window.h"
#include "io/src/gdal_session.h"
#include "io/src/write/format.h"
#include "io/src/write/staging.h"
#include "io/src/write/target.h"
#include "io/src/write/watched_files.h"

namespace geoarc::io {
namespace {

constexpr std::int64_t kTileSize = 256;
constexpr double kNoData = std::numeric_limits<double>::quiet_NaN();

// Past this, empty tiles are left out of the file. GDAL reads that, but not every TIFF library does.
constexpr std::int64_t kMaxDenseCells = 30'000'000;

// The occupied cells, grouped by tile with a counting sort, so that each tile is written once.
class Tiles {
 public:
  Tiles(const Raster& raster, const Window& window)
      : raster_(raster),
        window_(window),
        across_((window.columns + kTileSize - 1) / kTileSize),
        starts_(across_ * ((window.rows + kTileSize - 1) / kTileSize) + 1) {
    for_each_cell([&](std::size_t /*cell*/, std::size_t tile) { ++starts_[tile]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    cells_.resize(starts_.back());
    for_each_cell([&](std::size_t cell, std::size_t tile) { cells_[--starts_[tile]] = cell; });
  }

  std::size_t count() const { return starts_.size() - 1; }

  // False if GDAL fails.
  bool write(std::size_t tile, const RasterBand& source, GDALRasterBandH band) {
    if (starts_[tile] == starts_[tile + 1]) return true;
    values_.assign(kTileSize * kTileSize, kNoData);
    for (std::size_t i = starts_[tile]; i < starts_[tile + 1]; ++i) {
      if (const auto pixel = pixel_of(cells_[i])) {
        values_[pixel->row % kTileSize * kTileSize + pixel->column % kTileSize] = source.value_at(cells_[i]);
      }
    }
    return GDALWriteBlock(band, static_cast<int>(tile % across_), static_cast<int>(tile / across_),
                          values_.data()) == CE_None;
  }

 private:
  // An image's rows count from the north.
  std::optional<CellPlace> pixel_of(std::size_t cell) const {
    std::optional<CellPlace> place = window_.place(raster_.cell_at(cell));
    if (place) place->row = window_.rows - 1 - place->row;
    return place;
  }

  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for (std::size_t cell = 0; cell < raster_.cells; ++cell) {
      if (const auto pixel = pixel_of(cell))
        visit(cell, pixel->row / kTileSize * across_ + pixel->column / kTileSize);
    }
  }

  const Raster& raster_;
  const Window& window_;
  std::size_t across_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> cells_;
  std::vector<double> values_;
};

std::vector<std::string> creation_options(const Window& window, const Output& output) {
  const std::string tile_size = std::to_string(kTileSize);
  // Tiles are written as they are, so their layout is not the user's to change.
  const std::vector<std::string> layout = {"TILED=YES", "INTERLEAVE=BAND", "BLOCKXSIZE=" + tile_size,
                                           "BLOCKYSIZE=" + tile_size};
  return with_defaults(with_defaults(layout, output.creation_options),
                       {"COMPRESS=DEFLATE", "BIGTIFF=IF_SAFER",
                        "NUM_THREADS=" + (output.threads > 0 ? std::to_string(output.threads) : "ALL_CPUS"),
                        window.columns * window.rows > kMaxDenseCells ? "SPARSE_OK=YES" : "SPARSE_OK=NO"});
}

bool write_contents(const Raster& raster, const Window& window, GDALDatasetH dataset) {
  const Box extent = window.extent();
  std::array transform = {extent.west, window.cell_deg, 0.0, extent.north, 0.0, -window.cell_deg};
  const CrsOwner crs = parse_crs(raster.crs_wkt);
  if (!crs || GDALSetSpatialRef(dataset, crs.get()) != CE_None) return false;
  GDALSetGeoTransform(dataset, transform.data());
  const auto band_at = [&](std::size_t index) {
    return GDALGetRasterBand(dataset, static_cast<int>(index) + 1);
  };
  for (std::size_t band = 0; band < raster.bands.size(); ++band) {
    GDALSetDescription(band_at(band), raster.bands[band].name.c_str());
    GDALSetRasterNoDataValue(band_at(band), kNoData);
  }
  Tiles tiles(raster, window);
  for (std::size_t band = 0; band < raster.bands.size(); ++band) {
    for (std::size_t tile = 0; tile < tiles.count(); ++tile) {
      if (!tiles.write(tile, raster.bands[band], band_at(band))) return false;
    }
  }
  return true;
}

}  // namespace

void write_geotiff(const Raster& raster, const Window& window, const Output& output) {
  GdalSession session;
  Staging staging(output);
  const WatchedFiles watch(staging.file().parent_path());
  const std::vector<std::string> options = creation_options(window, output);
  DatasetOwner dataset(
      GDALCreate(GDALGetDriverByName("GTiff"), WatchedFiles::gdal_path(staging.file()).c_str(),
                 static_cast<int>(window.columns), static_cast<int>(window.rows),
                 static_cast<int>(raster.bands.size()), GDT_Float64, c_strings(options).data()));
  const bool written = dataset && write_contents(raster, window, dataset.get());
  dataset.reset();
  watch.check(output);
  session.check<OutputError>("cannot write " + target_name(output), written);
  for (const std::string& warning : session.take_warnings())
    output.notify(target_name(output) + ": " + warning);
  staging.commit();
}

}  // namespace geoarc::io
