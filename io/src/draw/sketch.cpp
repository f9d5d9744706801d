#include "io/src/draw/sketch.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/src/draw/trace.h"

namespace geoarc::io {
namespace {

constexpr double kTolerancePixels = 0.25;
constexpr double kLeastStepPixels = 0.8;

double distance(Pixel a, Pixel b) { return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)); }

double area(const Frame& frame) { return static_cast<double>(frame.width) * frame.height; }

}  // namespace

Sketch::Sketch(const Frame& frame)
    : frame_(frame), has_dot_(static_cast<std::size_t>(area(frame))), has_speck_(has_dot_.size()) {}

void Sketch::add(std::span<const LonLat> part, AngleUnit unit) {
  const bool is_point = part.size() == 1;
  ++parts_;
  points_ += is_point ? 1 : 0;
  const Box& extent = frame_.extent;
  const double tolerance_deg = kTolerancePixels / std::max(frame_.x_per_deg, frame_.y_per_deg);
  trace(part, unit, extent, tolerance_deg, [&](LonLat from, LonLat to) {
    if (std::max(from.lat, to.lat) < extent.south || std::min(from.lat, to.lat) > extent.north) return;
    for (const double turn : {-360, 0, 360}) {
      const LonLat a{.lon = from.lon + turn, .lat = from.lat};
      const LonLat b{.lon = to.lon + turn, .lat = to.lat};
      if (std::max(a.lon, b.lon) < extent.west || std::min(a.lon, b.lon) > extent.east) continue;
      if (!is_point) {
        add_step(frame_.project(a), frame_.project(b));
      } else if (claim(has_dot_, frame_.project(a))) {
        dots_.push_back(frame_.project(a));
      }
    }
  });
  end_path();
}

void Sketch::add(const Lines& lines) {
  for_each_part(lines, [&](std::span<const LonLat> part) { add(part, lines.unit); });
}

void Sketch::add_step(Pixel from, Pixel to) {
  if (std::abs(from.x - tip_.x) + std::abs(from.y - tip_.y) > kTolerancePixels) end_path();
  if (open_path_.empty()) open_path_.push_back(from);
  tip_ = to;
  if (const double length = distance(open_path_.back(), to); length >= kLeastStepPixels) {
    open_path_.push_back(to);
    ink_ += length;
  }
}

void Sketch::end_path() {
  if (open_path_.size() > 1 || (open_path_.size() == 1 && claim(has_speck_, tip_))) {
    open_path_.push_back(tip_);
    paths_.push_back(open_path_);
  }
  open_path_.clear();
}

bool Sketch::claim(std::vector<bool>& taken, Pixel place) const {
  if (place.x < 0 || place.y < 0 || place.x > frame_.width + 0.5 || place.y > frame_.height + 0.5)
    return false;
  const std::size_t x = std::min(static_cast<int>(place.x), frame_.width - 1);
  const std::size_t y = std::min(static_cast<int>(place.y), frame_.height - 1);
  auto mark = taken[y * frame_.width + x];
  if (mark) return false;
  mark = true;
  return true;
}

void Sketch::draw(const Canvas& canvas, const Pen& pen) const {
  draw_paths(canvas, pen);
  draw_dots(canvas, pen);
}

// Where lines would cover the map they get thin, then faint, so that their density still shows.
void Sketch::draw_paths(const Canvas& canvas, const Pen& pen) const {
  constexpr std::size_t kCornersPerStroke = 256;  // Cairo is slow on a path that crosses itself often.
  cairo_t* cairo = canvas.cairo();
  const double cover = std::max(ink_, 1.0) / area(frame_);
  const double width = std::clamp(0.06 / cover, std::min(pen.line_width, 0.7), pen.line_width);
  canvas.set_colour(pen.colour, pen.opacity * std::clamp(0.3 / (cover * width), 0.06, 1.0));
  cairo_set_line_width(cairo, width);
  cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cairo, width > 1.5 ? CAIRO_LINE_JOIN_ROUND : CAIRO_LINE_JOIN_BEVEL);
  for (const std::vector<Pixel>& path : paths_) {
    for (std::size_t i = 0; i < path.size(); ++i) {
      cairo_line_to(cairo, path[i].x, path[i].y);
      if (i + 1 < path.size() && (i + 1) % kCornersPerStroke == 0) {
        cairo_stroke(cairo);
        cairo_move_to(cairo, path[i].x, path[i].y);
      }
    }
    cairo_stroke(cairo);
  }
}

void Sketch::draw_dots(const Canvas& canvas, const Pen& pen) const {
  if (dots_.empty()) return;
  constexpr double kLeastRadius = 1.2;
  cairo_t* cairo = canvas.cairo();
  const double spacing = std::sqrt(area(frame_) / static_cast<double>(dots_.size()));  // If spread evenly.
  const double radius = std::clamp(spacing / 12, kLeastRadius, pen.dot_radius);
  canvas.set_colour(pen.colour, pen.opacity);
  cairo_set_line_width(cairo, 0.8);
  for (const Pixel& dot : dots_) {
    if (spacing < 4) {
      cairo_rectangle(cairo, std::floor(dot.x), std::floor(dot.y), 1, 1);
    } else {
      cairo_arc(cairo, dot.x, dot.y, radius, 0, 2 * std::numbers::pi);
    }
    cairo_fill_preserve(cairo);
    if (radius >= 3) {  // A rim tells neighbours apart.
      canvas.set_colour(0xFFFFFF);
      cairo_stroke(cairo);
      canvas.set_colour(pen.colour, pen.opacity);
    }
    cairo_new_path(cairo);
  }
}

}  // namespace geoarc::io
