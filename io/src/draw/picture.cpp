#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <vector>

#include "io/src/draw/canvas.h"
#include "io/src/draw/colour_scale.h"
#include "io/src/draw/sketch.h"
#include "io/src/draw/window.h"

namespace geoarc::io {
namespace {

// On a dark ground the highest values stand out most, and the lowest still show.
constexpr Rgb kEmptyColour = 0x0A0C12;
constexpr Rgb kDarkGraticuleColour = 0x20242E;
constexpr Pen kLightOverlayPen{.colour = 0xE8ECF2, .line_width = 0.8, .dot_radius = 2, .opacity = 0.5};

struct PixelRange {
  int begin;
  int end;
};

// At least one pixel, so that no cell is too small to see.
PixelRange pixels_between(double low, double high, int size) {
  const bool is_small = high - low < 1;
  const int begin = std::clamp(static_cast<int>(is_small ? (low + high) / 2 : std::round(low)), 0, size - 1);
  const int end = is_small ? begin + 1 : static_cast<int>(std::round(high));
  return {.begin = begin, .end = std::clamp(end, begin + 1, size)};
}

// Each pixel takes the greatest of its cells, so that its colour is still that of one cell. NaN where empty.
std::vector<double> pixel_values(const Raster& raster, const Window& window, const Frame& frame) {
  std::vector<double> values(static_cast<std::size_t>(frame.width) * frame.height,
                             std::numeric_limits<double>::quiet_NaN());
  const Box extent = window.extent();
  const Pixel south_west = frame.project({.lon = extent.west, .lat = extent.south});
  const Pixel size{.x = window.cell_deg * frame.x_per_deg, .y = window.cell_deg * frame.y_per_deg};
  for (std::size_t cell = 0; cell < raster.cells; ++cell) {
    const std::optional<CellPlace> place = window.place(raster.cell_at(cell));
    if (!place) continue;
    const double value = raster.bands[raster.shown_band].value_at(cell);
    const double left = south_west.x + static_cast<double>(place->column) * size.x;
    const double bottom = south_west.y - static_cast<double>(place->row) * size.y;
    const PixelRange xs = pixels_between(left, left + size.x, frame.width);
    const PixelRange ys = pixels_between(bottom - size.y, bottom, frame.height);
    for (int y = ys.begin; y < ys.end; ++y) {
      double* line = values.data() + static_cast<std::size_t>(y) * frame.width;
      for (int x = xs.begin; x < xs.end; ++x) line[x] = std::fmax(line[x], value);
    }
  }
  return values;
}

void paint(const Canvas& canvas, const std::vector<double>& values, const ColourScale& scale) {
  constexpr std::uint32_t kOpaque = 0xFF000000;
  std::vector<std::uint32_t> colours(values.size());
  std::ranges::transform(values, colours.begin(),
                         [&](double value) { return std::isnan(value) ? 0 : kOpaque | scale.colour(value); });
  const Frame& frame = canvas.frame();
  cairo_surface_t* image =
      cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(colours.data()),
                                          CAIRO_FORMAT_ARGB32, frame.width, frame.height, 4 * frame.width);
  cairo_set_source_surface(canvas.cairo(), image, 0, 0);
  cairo_paint(canvas.cairo());
  cairo_surface_finish(image);
  cairo_surface_destroy(image);
}

Box shown_extent(const Raster& raster, const Window& window) {
  Box extent = window.extent();
  extent.north = std::min(extent.north, 90.0);
  if (raster.extent) return extent;
  return raster.cells == 0 ? Box{} : roomy(extent);
}

}  // namespace

void write_picture(const Raster& raster, const Window& window, const Output& output) {
  const Frame frame(shown_extent(raster, window));
  const Canvas canvas(frame, raster.title, kEmptyColour);
  const std::vector<double> values = pixel_values(raster, window, frame);
  std::vector<double> finite;
  std::ranges::copy_if(values, std::back_inserter(finite), [](double value) { return std::isfinite(value); });
  const RasterBand& band = raster.bands[raster.shown_band];
  std::optional<ColourScale> scale;
  if (!finite.empty()) scale.emplace(std::move(finite), band.is_amount);

  canvas.begin_map(kDarkGraticuleColour);
  if (scale) paint(canvas, values, *scale);
  Sketch overlay(frame);
  for (const Lines& lines : raster.overlays) overlay.add(lines);
  overlay.draw(canvas, kLightOverlayPen);
  canvas.end_map();

  const bool shares_pixels = window.cell_deg * frame.x_per_deg < 0.999;
  const std::string label = fmt::format("{} in each {}° cell{}", band.name, window.cell_deg,
                                        shares_pixels ? " (a pixel shows its highest)" : "");
  if (scale) {
    scale->draw_bar(canvas, label);
  } else {
    canvas.text("No cell has a value", canvas.legend_origin());
  }
  canvas.save(output);
}

}  // namespace geoarc::io
