// Great-circle arcs as straight steps on a longitude-latitude plane, to the accuracy of a picture.
#pragma once

#include <functional>
#include <span>

#include "geoarc/geometry.h"
#include "geoarc/io/raster.h"

namespace geoarc::io {

// In degrees. `from.lon` is in [-180, 180], and `to.lon` within 180 of it. A lone point is a step to itself.
using StepSink = std::function<void(LonLat from, LonLat to)>;

// Steps stray at most tolerance_deg from the arcs, and are no longer than the window, in which east is
// greater than west. Stretches that lie outside it may be left out.
void trace(std::span<const LonLat> part, AngleUnit unit, const Box& window, double tolerance_deg,
           const StepSink& sink);

void for_each_part(const Lines& lines, const std::function<void(std::span<const LonLat>)>& visit);

// The narrow way round a set of steps, whether or not that spans 180.
class Coverage {
 public:
  void add(LonLat from, LonLat to);
  void add(std::span<const LonLat> part, AngleUnit unit);

  bool empty() const { return usual_.south > usual_.north; }
  // East is no less than west, and may be past 180.
  Box extent() const;

 private:
  static constexpr Box kNothing{.west = 1000, .south = 1000, .east = -1000, .north = -1000};
  Box usual_ = kNothing;    // With longitudes from -180 to 180.
  Box pacific_ = kNothing;  // From 0 to 360.
};

// Whether a frame that spans 180 saves enough to be worth the surprise.
inline bool worth_spanning(double width_spanning, double usual_width) {
  return width_spanning < 0.6 * usual_width;
}

}  // namespace geoarc::io
