// A page with a title, a framed map with its graticule, and a strip below for a legend.
#pragma once

#include <cairo.h>

#include <cstdint>
#include <memory>
#include <string>

#include "geoarc/io/raster.h"

namespace geoarc::io {

using Rgb = std::uint32_t;  // 0xRRGGBB

struct Pixel {
  double x = 0;
  double y = 0;
};

// An equirectangular map, true to shape at its middle latitude unless it shows much of the globe.
struct Frame {
  explicit Frame(const Box& shown);  // East is greater than west, and may be past 180.

  // From the map's top left corner.
  Pixel project(LonLat point) const {
    return {.x = (point.lon - extent.west) * x_per_deg, .y = (extent.north - point.lat) * y_per_deg};
  }

  Box extent;
  int width = 0;
  int height = 0;
  double x_per_deg = 0;
  double y_per_deg = 0;
};

// `data` with a margin, and widened until it is neither tiny nor a sliver.
Box roomy(const Box& data);

// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
double round_step(double least);

// The origin of what is drawn is the map's top left corner.
class Canvas {
 public:
  Canvas(const Frame& frame, const std::string& title, Rgb map_colour);

  cairo_t* cairo() const { return cairo_.get(); }
  const Frame& frame() const { return frame_; }

  // The strip below the map: the left end of its first line, and its width.
  Pixel legend_origin() const;
  double legend_width() const;

  void set_colour(Rgb colour, double opacity = 1) const;
  double text_width(const std::string& text) const;
  // Centred on `at.y`. `anchor` is 0 for text that starts at `at.x`, 0.5 for centred, and 1 for text that
  // ends there.
  void text(const std::string& text, Pixel at, double anchor = 0) const;
  // With an ellipsis, if it must be cut to fit.
  std::string fitted(std::string text, double width) const;

  // Draws the graticule, then keeps drawing inside the map until end_map() adds the border.
  void begin_map(Rgb graticule_colour) const;
  void end_map() const;

  void save(const Output& output) const;

 private:
  Frame frame_;
  int page_width_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_;
};

}  // namespace geoarc::io
