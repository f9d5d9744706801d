#include "engine/src/runtime/pipeline/geodesic_lengths.h"

#include "kernels/ellipsoid/geodesic_arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

Buffer<FixedAngle> geodesic_lengths_before(Executor& exec, const LinesView& lines, double flattening) {
  const std::size_t count = lines.vertex_count;
  const auto buffer = exec.allocate<FixedAngle>(count + 1);
  FixedAngle* const lengths = buffer.data();
  const Spheroid body(flattening);
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        const auto start = [&](int i) { return lines.vertices + group.item(i); };
        const auto end = [&](int i) { return lines.vertices + min(group.item(i) + 1, count - 1); };
        const Dd<Lanes> degrees = in_degrees(shortest_way(body, gather_positions<Lanes>(start, lines.unit),
                                                          gather_positions<Lanes>(end, lines.unit))
                                                 .length);
        for (int i = 0; i < group.count; ++i) lengths[group.item(i)] = to_fixed(lane(degrees, i));
      },
      kHeavyGrain);
  add_up_arcs(exec, lines, buffer);
  return buffer;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
