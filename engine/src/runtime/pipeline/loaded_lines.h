// A caller's lines in the executor's memory.
#pragma once

#include "kernels/executor/executor.h"
#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Unlike Executor::input(), this outlives the values.
template <class T>
Buffer<T> copy_to_executor(Executor& exec, std::span<const T> values) {
  const auto copy = exec.allocate<T>(values.size());
  exec.copy(exec.input<T>(values).data(), values.size(), copy.data());
  exec.wait();
  return copy;
}

class LoadedLines {
 public:
  LoadedLines() = default;
  // `input` is 0 for a call's first input and 1 for its second. Coordinates are not checked here. Without
  // offsets, each vertex is a part.
  LoadedLines(Executor& exec, const Lines& lines, int input);

  const Lines& lines() const { return lines_; }  // As the caller gave them.
  const LinesView& view() const { return view_; }
  int input() const { return input_; }

  // What ::lengths_before() gives, computed once for this layer and its copies.
  const FixedAngle* kept_lengths_before(Executor& exec) const;

  // If a vertex repeats many times over, adds the table that lets steps along a line pass it quickly.
  void index_repeats(Executor& exec);

  // Throws the CoordinateError for a vertex that first_refused() found.
  [[noreturn]] void refuse(Executor& exec, VertexIndex vertex) const;

 private:
  Lines lines_;
  int input_ = 0;
  Buffer<const std::int64_t> part_offsets_, feature_offsets_;
  Buffer<const LonLat> vertices_;
  Buffer<std::uint64_t> moving_blocks_before_;
  LinesView view_{};
  std::shared_ptr<Buffer<FixedAngle>> lengths_before_ = std::make_shared<Buffer<FixedAngle>>();
};

// For each vertex, and one more for the total, the length of all arcs before it. Differences are exact sums
// of arcs' lengths. Requires coordinates that were checked.
Buffer<FixedAngle> lengths_before(Executor& exec, const LinesView& lines);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
