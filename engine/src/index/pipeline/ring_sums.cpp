#include "engine/src/index/pipeline/ring_sums.h"

#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/pipeline/first_index.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// For each vertex, the counts of all steps before it. Those from one ring to the next drop out of
// differences.
Buffer<std::uint64_t> flat_counts_before(Executor& exec, const LinesView& rings,
                                         const ReferencePoint& reference) {
  const auto buffer = exec.allocate<std::uint64_t>(rings.vertex_count);
  std::uint64_t* const counts = buffer.data();
  const Line all{rings.vertices, 0, rings.vertex_count - 1, rings.unit};
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t vertex) {
        counts[vertex] = flat_counts(ends_of(all, static_cast<VertexIndex>(vertex)), reference).both;
      });
  exec.exclusive_scan(buffer);
  return buffer;
}

// Writes a ring's sums but for its fan. Returns its last vertex if it is open.
struct StartSums {
  LinesView rings;
  ReferencePoint reference;
  const std::uint64_t* counts_before;
  const std::uint8_t *inverted, *is_line;  // Either may be null.
  RingSums* sums;

  GEOARC_INLINE std::uint64_t operator()(std::size_t part) const {
    sums[part] = {};
    if (rings.part_offsets[part + 1] - rings.part_offsets[part] < 2) return kNoIndex;
    if (is_line != nullptr && is_line[part] != 0) return kNoIndex;
    const Line ring = rings.line(static_cast<std::uint32_t>(part));
    const FlatCounts closing = flat_counts({ring[ring.last], ring[ring.first]}, reference);
    sums[part].flat = {counts_before[ring.last] - counts_before[ring.first] + closing.both};
    sums[part].is_inverted = inverted != nullptr && inverted[part] != 0;
    return ring.is_ring() ? std::uint64_t{kNoIndex} : ring.last;
  }
};

struct FanEdges {
  LinesView rings;
  ReferencePoint reference;
  const std::uint64_t* first_edges;  // Of each ring, among the `count` edges that are measured.
  std::size_t count;
  FixedAngle* areas;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const LonLat* starts[kLanes];
    std::size_t ring = range_holding(first_edges, rings.part_count, group.first);
    for (int i = 0; i < kLanes; ++i) {
      if (first_edges[ring + 1] <= group.item(i))
        ring = range_holding(first_edges, rings.part_count, group.item(i));
      starts[i] = rings.vertices + rings.part_offsets[ring] + (group.item(i) - first_edges[ring]);
    }
    const Dd<Lanes> area = reference_fan_area(
        gather_positions<Lanes>([&](int i) { return starts[i]; }, rings.unit),
        gather_positions<Lanes>([&](int i) { return starts[i] + 1; }, rings.unit), reference);
    for (int i = 0; i < group.count; ++i) areas[group.item(i)] = to_signed_fixed(lane(area, i));
  }
};

void add_fans(Executor& exec, const StartSums& started, Fans fans) {
  const LinesView rings = started.rings;
  const std::uint8_t* const is_line = started.is_line;
  RingSums* const sums = started.sums;
  const Ranges edges = make_ranges(
      exec, rings.part_count, GEOARC_LAMBDA(std::size_t ring)->std::uint64_t {
        const bool is_ring = is_line == nullptr || is_line[ring] == 0;
        if (fans == Fans::kForAreas ? !is_ring : !sums[ring].flat.has_long_step()) return 0;
        return max<std::int64_t>(rings.part_offsets[ring + 1] - rings.part_offsets[ring] - 1, 0);
      });
  if (edges.items == 0) return;
  const std::uint64_t* const first_edges = edges.offsets.data();
  const auto areas = filled(exec, edges.items + 1, FixedAngle{0});
  FixedAngle* const before = areas.data();
  exec.for_each(lane_groups(edges.items),
                FanEdges{rings, started.reference, first_edges, edges.items, before}, kHeavyGrain);
  exec.exclusive_scan(areas);
  exec.for_each(
      rings.part_count, GEOARC_LAMBDA(std::size_t ring) {
        sums[ring].fan = before[first_edges[ring + 1]] - before[first_edges[ring]];
      });
}

}  // namespace

Buffer<RingSums> sum_rings(Executor& exec, const LoadedLines& rings, const Polygons& polygons, Fans fans) {
  const LinesView view = rings.view();
  const ReferencePoint reference;
  const auto inverted = exec.input<std::uint8_t>(polygons.inverted);
  const auto is_line = exec.input<std::uint8_t>(polygons.is_line);
  const auto counts = flat_counts_before(exec, view, reference);
  auto sums = exec.allocate<RingSums>(view.part_count);
  const StartSums start{view,
                        reference,
                        counts.data(),
                        inverted.empty() ? nullptr : inverted.data(),
                        is_line.empty() ? nullptr : is_line.data(),
                        sums.data()};
  const std::uint64_t open_end = first_index(exec, view.part_count, start, Executor::kGrain);
  if (open_end != kNoIndex)
    refuse_open_ring(rings.input(), rings.lines(), static_cast<std::int64_t>(open_end));
  add_fans(exec, start, fans);
  exec.end_stage("orient rings");
  return sums;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
