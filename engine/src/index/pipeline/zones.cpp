#include "engine/src/index/pipeline/zones.h"

#include "engine/src/index/jobs.h"
#include "engine/src/index/pipeline/ring_sums.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

Buffer<RingOwner> owners_of(Executor& exec, const LinesView& rings, const Polygons& polygons) {
  const auto offset_buffer = exec.input<std::int64_t>(polygons.polygon_offsets);
  const auto line_buffer = exec.input<std::uint8_t>(polygons.is_line);
  const std::int64_t* const offsets = offset_buffer.data();
  const std::size_t offset_count = offset_buffer.size();
  const std::uint8_t* const is_line = line_buffer.empty() ? nullptr : line_buffer.data();
  auto buffer = exec.allocate<RingOwner>(rings.part_count);
  RingOwner* const owners = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t ring) {
        const std::uint32_t zone = rings.feature_of(static_cast<std::uint32_t>(ring));
        std::int64_t first = rings.feature_offsets == nullptr ? zone : rings.feature_offsets[zone];
        if (offset_count > 0) first = offsets[range_holding(offsets, offset_count - 1, ring)];
        if (is_line != nullptr && is_line[ring] != 0) first = kNoPolygon;
        owners[ring] = {static_cast<std::uint32_t>(first), zone};
      });
  return buffer;
}

Buffer<Vec3<double>> rough_vectors(Executor& exec, const LinesView& rings) {
  const auto buffer = exec.allocate<Vec3<double>>(rings.vertex_count);
  Vec3<double>* const rough = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t vertex) {
        rough[vertex] = rough_vector(rings.vertices[vertex].lon, rings.vertices[vertex].lat, rings.unit);
      });
  return buffer;
}

}  // namespace

IndexedZones indexed_zones(Executor& exec, const Operand& polygons, int input) {
  if (const Index* index = polygons.index()) {
    const std::shared_ptr<const void>& kept = state_of(*index).on(Executor::kDevice).zones;
    if (kept) return *static_cast<const IndexedZones*>(kept.get());
  }
  const IndexedLines rings = indexed(exec, polygons, input);
  return {rings, owners_of(exec, rings.layer.view(), *polygons.polygons()),
          sum_rings(exec, rings.layer, *polygons.polygons(), Fans::kForSides),
          rough_vectors(exec, rings.layer.view())};
}

void keep_zones(Executor& exec, const Operand& polygons, const IndexedZones& zones) {
  if (polygons.index() == nullptr) return;
  exec.wait();
  state_of(*polygons.index()).on(Executor::kDevice).zones = std::make_shared<IndexedZones>(zones);
}

}  // namespace GEOARC_TARGET

template <class Exec>
void run_index_zones(Exec& exec, const Index& index) {
  // A grid for this many points keeps calls of a few points cheap. Larger calls refine it.
  constexpr std::size_t kPointsToStartWith = 8192;
  IndexedZones zones = indexed_zones(exec, index, 0);
  grid_for(exec, zones, std::min(kPointsToStartWith, index.lines().vertices.size()));
  keep_zones(exec, index, zones);
}

template void run_index_zones(Executor&, const Index&);

}  // namespace geoarc
