// Lines and dots in one colour, reduced to what the map's pixels can show, then drawn as boldly as their
// density allows.
#pragma once

#include <span>
#include <vector>

#include "io/src/draw/canvas.h"

namespace geoarc::io {

struct Pen {
  Rgb colour = 0;
  double line_width = 1;  // Both at their boldest, in pixels.
  double dot_radius = 2;
  double opacity = 1;
};

class Sketch {
 public:
  explicit Sketch(const Frame& frame);

  void add(std::span<const LonLat> part, AngleUnit unit);
  void add(const Lines& lines);

  // Whether most parts were points.
  bool is_dotted() const { return 2 * points_ > parts_; }

  void draw(const Canvas& canvas, const Pen& pen) const;

 private:
  void add_step(Pixel from, Pixel to);
  void end_path();
  // False if the place is off the map, or already has such a mark.
  bool claim(std::vector<bool>& taken, Pixel place) const;
  void draw_paths(const Canvas& canvas, const Pen& pen) const;
  void draw_dots(const Canvas& canvas, const Pen& pen) const;

  Frame frame_;
  std::size_t parts_ = 0;
  std::size_t points_ = 0;
  std::vector<std::vector<Pixel>> paths_;
  std::vector<Pixel> open_path_;
  Pixel tip_;       // Where the open path has got to, which may be less than a pixel past its last corner.
  double ink_ = 0;  // The paths' length in pixels.
  std::vector<Pixel> dots_;
  std::vector<bool> has_dot_;
  std::vector<bool> has_speck_;
};

}  // namespace geoarc::io
