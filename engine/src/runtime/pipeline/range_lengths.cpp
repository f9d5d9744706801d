#include "engine/src/runtime/pipeline/range_lengths.h"

#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

RangeLengths::RangeLengths(Executor& exec, const LinesView& lines, const Buffer<VertexRange>& ranges)
    : ranges_(ranges) {
  measure(exec, lines);
}

void RangeLengths::measure(Executor& exec, const LinesView& lines) {
  const VertexRange* const ranges = ranges_.data();
  const Ranges laid_out = make_ranges(
      exec, ranges_.size(), GEOARC_LAMBDA(std::size_t i) { return std::uint64_t{ranges[i].arcs}; },
      16 * Executor::kGrain);
  if (laid_out.items > lines.vertex_count / 4 * 3) {
    before_ = lengths_before(exec, lines);
    return;
  }
  // Each item is the arc from a vertex of a range, which has no length at the end of a part.
  const std::size_t count = laid_out.items;
  const auto arc_buffer = exec.allocate<VertexRange>(count);
  VertexRange* const arcs = arc_buffer.data();
  const RangeWalk walk(laid_out);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        Line line{nullptr, 1, 0, lines.unit};
        walk.visit(work_item, [&](std::size_t range, std::size_t nth, std::size_t at) {
          const VertexIndex vertex = ranges[range].first + static_cast<VertexIndex>(nth);
          if (vertex < line.first || vertex > line.last) line = lines.line(lines.part_of(vertex));
          arcs[at] = {vertex, vertex < line.last ? 1U : 0U};
        });
      },
      16 * RangeWalk::kGrain);
  offsets_ = laid_out.offsets;
  before_ = exec.allocate<FixedAngle>(count + 1);
  FixedAngle* const lengths = before_.data();
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        const auto start = [&](int i) { return lines.vertices + arcs[group.item(i)].first; };
        const auto end = [&](int i) { return start(i) + arcs[group.item(i)].arcs; };
        const Dd<Lanes> degrees = degrees_between(gather_positions<Lanes>(start, lines.unit),
                                                  gather_positions<Lanes>(end, lines.unit));
        for (int i = 0; i < group.count; ++i) lengths[group.item(i)] = to_fixed(lane(degrees, i));
      },
      kHeavyGrain);
  exec.for_each(1, Fill<FixedAngle>{lengths + count, 0});
  exec.exclusive_scan(before_);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
