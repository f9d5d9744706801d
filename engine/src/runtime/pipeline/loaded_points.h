// A caller's points in the executor's memory.
#pragma once

#include "geoarc/geometry.h"
#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// In the executor's memory.
struct PointsView {
  const LonLat* coordinates;
  std::size_t count;
  AngleUnit unit;
};

class LoadedPoints {
 public:
  // `input` is 0 for a call's first input and 1 for its second. Coordinates are not checked here.
  LoadedPoints(Executor& exec, const Points& points, int input);

  const PointsView& view() const { return view_; }

  // Throws the CoordinateError for the first point that is not in_range(), if there is one. Its place has
  // the point's index as the feature. This takes a pass and a round trip, so a kernel that reads every point
  // anyway can test them itself, and call this only after a failure.
  void check(Executor& exec) const;

 private:
  int input_;
  Buffer<const LonLat> coordinates_;
  PointsView view_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
