#include "geoarc/io/raster.h"

#include <cmath>

#include "engine/src/table/angles.h"
#include "io/src/draw/window.h"
#include "io/src/write/target.h"
#include "io/src/write/watched_files.h"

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

void check_raster_size(double cell_deg, const Points& points) {
  constexpr std::size_t kSamples = 10'000;
  const std::size_t stride = points.size() / kSamples + 1;
  const auto cell_at = [&](std::size_t sample) {
    const LonLat at = in_unit(points.coordinates[sample * stride], points.unit, AngleUnit::kDegrees);
    const auto place = [&](double degrees, double most) {
      return static_cast<std::int64_t>(std::min(degrees, std::nextafter(most, 0)) / cell_deg);
    };
    return CellPlace{place(std::remainder(at.lon, 360) + 180, 360), place(at.lat + 90, 180)};
  };
  window_of({.cell_deg = cell_deg, .cells = (points.size() + stride - 1) / stride, .cell_at = cell_at});
}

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
