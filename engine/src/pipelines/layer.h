// A caller's lines in the executor's memory.
#pragma once

#include "kernels/executor/executor.h"
#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

class Layer {
 public:
  Layer() = default;
  // `input` is 0 for a call's first input and 1 for its second. Coordinates are not checked here.
  Layer(Executor& exec, const Lines& lines, int input);

  const Lines& lines() const { return lines_; }  // As the caller gave them.
  const LinesView& view() const { return view_; }

  // What ::lengths_before() gives, computed once for this layer and its copies.
  const FixedAngle* kept_lengths_before(Executor& exec) const;

  // Throws the CoordinateError for a vertex that first_refused() found.
  [[noreturn]] void refuse(Executor& exec, VertexIndex vertex) const;

 private:
  Lines lines_;
  int input_ = 0;
  Buffer<const std::int64_t> part_offsets_, feature_offsets_;
  Buffer<const LonLat> vertices_;
  LinesView view_{};
  std::shared_ptr<Buffer<FixedAngle>> lengths_before_ = std::make_shared<Buffer<FixedAngle>>();
};

// For each vertex, and one more for the total, the length of all arcs before it. Differences are exact sums
// of arcs' lengths. Requires coordinates that were checked.
Buffer<FixedAngle> lengths_before(Executor& exec, const LinesView& lines);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
