#include "geoarc/io/raster.h"

#include "draw/window.h"
#include "write/target.h"
#include "write/watched_files.h"

namespace geoarc::io {
namespace {

bool is_geotiff(const Output& output) {
  if (!output.format.empty()) return lower_case(output.format) == "gtiff";
  return extension_of(output.path) == "tif" || extension_of(output.path) == "tiff";
}

}  // namespace

bool is_png(const Output& output) {
  return output.format.empty() ? extension_of(output.path) == "png" : lower_case(output.format) == "png";
}

bool is_raster(const Output& output) { return is_geotiff(output) || is_png(output); }

void check_raster_target(const Output& output, std::span<const std::string> input_paths) {
  if (!is_raster(output)) throw UsageError(target_name(output) + ": a raster's name ends in .tif or .png");
  if (is_png(output) && !output.creation_options.empty())
    throw UsageError("a .png takes no creation options");
  if (is_geotiff(output)) install_file_watch();
  check_target(output, input_paths);
}

void check_raster_size(double cell_deg, const Box& extent) { window_of(cell_deg, extent); }

void write_raster(const Raster& raster, const Output& output) {
  check_raster_target(output);
  if (raster.shown_band >= raster.bands.size()) throw UsageError("the raster lacks the band to be shown");
  if (is_png(output)) {
    write_picture(raster, window_of(raster), output);
  } else {
    write_geotiff(raster, window_of(raster), output);
  }
}

}  // namespace geoarc::io
