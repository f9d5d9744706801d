// Lengths along some ranges of a layer's vertices, so that a few rows cost little against a large layer.
#pragma once

#include "engine/src/runtime/pipeline/loaded_lines.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct VertexRange {
  VertexIndex first;
  std::uint32_t arcs;  // The steps from there to its last vertex.
};

struct RangeLengthsView {
  const VertexRange* ranges;
  const std::uint64_t* offsets;  // Of each range in `before`. Null if that is for the whole layer.
  const FixedAngle* before;

  // From the first vertex of a range to another of it. The step from one part to the next has no length.
  GEOARC_INLINE FixedAngle to(std::size_t range, VertexIndex vertex) const {
    const FixedAngle* const own = before + (offsets != nullptr ? offsets[range] : ranges[range].first);
    return own[vertex - ranges[range].first] - own[0];
  }

  // To a fraction of the arc that starts at the vertex.
  GEOARC_INLINE FixedAngle to(std::size_t range, VertexIndex vertex, double fraction) const {
    const FixedAngle start = to(range, vertex);
    if (fraction == 0) return start;
    return start + to_fixed(normalized(to_degrees(to(range, vertex + 1) - start) * widen(fraction)));
  }
};

// The ranges may overlap. If they add up to most of the layer, it is measured whole, to the same bits.
class RangeLengths {
 public:
  RangeLengths() = default;
  RangeLengths(Executor& exec, const LinesView& lines, const Buffer<VertexRange>& ranges);

  RangeLengthsView view() const { return {ranges_.data(), offsets_.data(), before_.data()}; }

  // The constructor's work. Public, because nvcc allows device lambdas only in such functions.
  void measure(Executor& exec, const LinesView& lines);

 private:
  Buffer<VertexRange> ranges_;
  Buffer<std::uint64_t> offsets_;
  Buffer<FixedAngle> before_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
