// Values as colours, and the bar that explains them.
#pragma once

#include <string>
#include <vector>

#include "io/src/draw/canvas.h"

namespace geoarc::io {

class ColourScale {
 public:
  // From finite values, at least one.
  ColourScale(std::vector<double> values, bool is_amount);

  Rgb colour(double value) const;
  void draw_bar(const Canvas& canvas, const std::string& label) const;

 private:
  double position(double value) const;  // From 0 to 1.
  std::vector<double> ticks() const;

  double low_;
  double high_;
  bool is_log_ = false;
  bool has_lower_ = false;  // Some values lie below low_.
  bool is_whole_;
};

}  // namespace geoarc::io
