// The loop behind lengths_before() and geodesic_lengths_before().
#pragma once

#include "kernels/executor/executor.h"
#include "kernels/math/fixed_angle.h"
#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// degrees_of(start, end) gives the lengths of the arcs between two Position<Lanes>.
template <class DegreesOf>
Buffer<FixedAngle> running_lengths(Executor& exec, const LinesView& lines, const DegreesOf& degrees_of) {
  const std::size_t count = lines.vertex_count;
  const auto buffer = exec.allocate<FixedAngle>(count + 1);
  FixedAngle* const lengths = buffer.data();
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        const auto start = [&](int i) { return lines.vertices + group.item(i); };
        const auto end = [&](int i) { return lines.vertices + min(group.item(i) + 1, count - 1); };
        const Dd<Lanes> degrees =
            degrees_of(gather_positions<Lanes>(start, lines.unit), gather_positions<Lanes>(end, lines.unit));
        for (int i = 0; i < group.count; ++i) lengths[group.item(i)] = to_fixed(lane(degrees, i));
      },
      kHeavyGrain);
  // The step from one part to the next is no arc.
  exec.for_each(
      std::size_t{lines.part_count} + 1, GEOARC_LAMBDA(std::size_t part) {
        if (part == lines.part_count) {
          lengths[count] = 0;
        } else if (lines.part_offsets[part + 1] > lines.part_offsets[part]) {
          lengths[lines.part_offsets[part + 1] - 1] = 0;
        }
      });
  exec.exclusive_scan(buffer);
  return buffer;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
