#include "io/src/draw/canvas.h"

#include <cpl_string.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "io/src/gdal_session.h"
#include "io/src/write/staging.h"
#include "io/src/write/stream.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

constexpr double kMaxMapWidth = 1440;  // A whole number of pixels for cells of 1, 0.5 and 0.25 degree.
constexpr double kMaxMapHeight = 960;
constexpr int kMinPageWidth = 960;
constexpr int kSideMargin = 92;
constexpr int kTopMargin = 56;
constexpr int kBottomMargin = 116;
constexpr double kFontSize = 15;
constexpr double kTitleFontSize = 20;
constexpr double kGraticuleSpacing = 110;  // The least, in pixels.
constexpr Rgb kInk = 0x30343A;

// The length of a degree of longitude on the map, against one of latitude.
double squeeze(const Box& extent) {
  if (extent.east - extent.west > 270) return 1;
  return std::max(std::cos((extent.south + extent.north) / 2 * std::numbers::pi / 180), 0.15);
}

// About its middle, then moved to lie within the limits.
void grow(double& low, double& high, double size, double lowest, double highest) {
  size = std::clamp(size, std::min(high - low, highest - lowest), highest - lowest);
  low = std::clamp((low + high - size) / 2, lowest, highest - size);
  high = low + size;
}

struct GraticuleLine {
  double degrees;
  std::string label;
};

std::vector<GraticuleLine> graticule(double low, double high, double pixels_per_deg, const char* letters) {
  const double least = kGraticuleSpacing / pixels_per_deg;
  double step = round_step(least);
  if (least > 10) step = least > 30 ? 60 : (least > 15 ? 30 : 15);
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
  std::vector<GraticuleLine> lines;
  for (auto i = std::llround(std::ceil(low / step - 1e-9)); static_cast<double>(i) <= high / step + 1e-9;
       ++i) {
    const double degrees = static_cast<double>(i) * step;
    const double shown = std::remainder(degrees, 360);
    std::string label = fmt::format("{:.{}f}°", std::abs(shown), decimals);
    if (std::abs(std::remainder(shown, 180)) > step / 2) label += letters[shown < 0 ? 0 : 1];
    lines.push_back({.degrees = degrees, .label = std::move(label)});
  }
  return lines;
}

// Cairo draws nothing more once it has been given text that is not UTF-8, which a file's name may be.
std::string drawable(const std::string& text) {
  return CPLIsUTF8(text.c_str(), -1) != 0 ? text : TextOwner(CPLForceToASCII(text.c_str(), -1, '?')).get();
}

cairo_t* new_page(int width, int height) {
  cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
  cairo_t* cairo = cairo_create(surface);
  cairo_surface_destroy(surface);
  return cairo;
}

}  // namespace

Frame::Frame(const Box& shown) : extent(shown) {
  const double wide = (extent.east - extent.west) * squeeze(extent);
  const double high = extent.north - extent.south;
  const double scale = std::min(kMaxMapWidth / wide, kMaxMapHeight / high);
  width = std::max(1, static_cast<int>(std::lround(wide * scale)));
  height = std::max(1, static_cast<int>(std::lround(high * scale)));
  x_per_deg = width / (extent.east - extent.west);
  y_per_deg = height / high;
}

Box roomy(const Box& data) {
  constexpr double kWithMargin = 1.08;
  constexpr double kLeastHeightDeg = 0.001;
  constexpr double kWidestShape = 2.4;
  const double wide = (data.east - data.west) * kWithMargin;
  const double high = std::max(
      {(data.north - data.south) * kWithMargin, kLeastHeightDeg, wide * squeeze(data) / kWidestShape});
  Box extent = data;
  grow(extent.south, extent.north, high, -90, 90);
  const double width = std::max(wide, (extent.north - extent.south) / squeeze(extent));
  if (width < 360) {
    grow(extent.west, extent.east, width, -540, 540);
  } else {
    extent.west = -180;
    extent.east = 180;
  }
  return extent;
}

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

Canvas::Canvas(const Frame& frame, const std::string& title, Rgb map_colour)
    : frame_(frame),
      page_width_(std::max(frame.width + 2 * kSideMargin, kMinPageWidth)),
      cairo_(new_page(page_width_, kTopMargin + frame.height + kBottomMargin), cairo_destroy) {
  set_colour(0xFFFFFF);
  cairo_paint(cairo());
  cairo_translate(cairo(), std::floor((page_width_ - frame.width) / 2.0), kTopMargin);
  set_colour(map_colour);
  cairo_rectangle(cairo(), 0, 0, frame.width, frame.height);
  cairo_fill(cairo());

  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(cairo(), options);
  cairo_font_options_destroy(options);
  cairo_select_font_face(cairo(), "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo(), kTitleFontSize);
  text(fitted(title, legend_width()), {.x = legend_origin().x, .y = -kTopMargin / 2.0});
  cairo_set_font_size(cairo(), kFontSize);
}

Pixel Canvas::legend_origin() const {
  return {.x = std::round((frame_.width - legend_width()) / 2), .y = frame_.height + 54.0};
}

double Canvas::legend_width() const { return page_width_ - 2 * kSideMargin; }

void Canvas::set_colour(Rgb colour, double opacity) const {
  const auto channel = [colour](unsigned shift) { return ((colour >> shift) & 0xFFU) / 255.0; };
  cairo_set_source_rgba(cairo(), channel(16), channel(8), channel(0), opacity);
}

double Canvas::text_width(const std::string& text) const {
  cairo_text_extents_t extents;
  cairo_text_extents(cairo(), drawable(text).c_str(), &extents);
  return extents.x_advance;
}

void Canvas::text(const std::string& text, Pixel at, double anchor) const {
  set_colour(kInk);
  cairo_move_to(cairo(), std::round(at.x - anchor * text_width(text)), std::round(at.y + 0.36 * kFontSize));
  cairo_show_text(cairo(), drawable(text).c_str());
  cairo_new_path(cairo());
}

std::string Canvas::fitted(std::string text, double width) const {
  if (text_width(text) <= width) return text;
  text = drawable(text);
  while (!text.empty() && text_width(text + "…") > width) text = cut_at_character(text, text.size() - 1);
  return text + "…";
}

void Canvas::begin_map(Rgb graticule_colour) const {
  const auto rule = [&](double x, double y, double width, double height) {
    set_colour(graticule_colour);
    cairo_rectangle(cairo(), x, y, width, height);
    cairo_fill(cairo());
  };
  const Box& extent = frame_.extent;
  for (const GraticuleLine& line : graticule(extent.west, extent.east, frame_.x_per_deg, "WE")) {
    const double x = std::floor(frame_.project({.lon = line.degrees}).x);
    rule(x, 0, 1, frame_.height);
    text(line.label, {.x = x, .y = frame_.height + 17.0}, 0.5);
  }
  for (const GraticuleLine& line : graticule(extent.south, extent.north, frame_.y_per_deg, "SN")) {
    const double y = std::floor(frame_.project({.lat = line.degrees}).y);
    rule(0, y, frame_.width, 1);
    text(line.label, {.x = -8, .y = y}, 1);
  }
  cairo_rectangle(cairo(), 0, 0, frame_.width, frame_.height);
  cairo_clip(cairo());
}

void Canvas::end_map() const {
  cairo_reset_clip(cairo());
  set_colour(kInk);
  cairo_set_line_width(cairo(), 1);
  cairo_rectangle(cairo(), -0.5, -0.5, frame_.width + 1, frame_.height + 1);
  cairo_stroke(cairo());
}

void Canvas::save(const Output& output) const {
  const auto append = [](void* text, const unsigned char* bytes, unsigned count) {
    static_cast<std::string*>(text)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
  };
  std::string png;
  cairo_status_t status = cairo_status(cairo());
  if (status == CAIRO_STATUS_SUCCESS) {
    status = cairo_surface_write_to_png_stream(cairo_get_target(cairo()), append, &png);
  }
  if (status != CAIRO_STATUS_SUCCESS) fail_to_write(output, cairo_status_to_string(status));
  Staging staging(output);
  Stream file(output, staging.file());
  file.write(png);
  file.close();
  staging.commit();
}

}  // namespace geoarc::io
