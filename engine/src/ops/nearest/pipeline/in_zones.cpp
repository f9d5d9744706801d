// The zones' grid settles the points that are inside. Only the others go to the search for arcs.
#include "engine/src/ops/nearest/pipeline/in_zones.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Gives a point an inside hit, unless no zone holds it or the first that does has it on its boundary. The
// search finds that boundary again, as the first arc at no distance.
struct FindInsides {
  ZoneGridView zones;
  PointsView points;
  Hit* hits;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, points.count);
    const PointsInCells located(zones.grid, points.coordinates, points.unit, group);
    for (int i = 0; i < group.count; ++i) {
      std::uint32_t polygon = zones.answers[located.cells[i]];
      if (polygon == kAskEntries) {
        located.find_holders(zones, i, Holders::kPolygonOfEachZone,
                             [&](std::uint32_t holder, bool on_boundary) {
                               if (polygon == kAskEntries) polygon = on_boundary ? kNoPolygon : holder;
                             });
      }
      const bool is_inside = polygon < kAskEntries;
      hits[group.first + i] = {static_cast<std::uint32_t>(group.first + i),
                               is_inside ? zones.edges.owners[polygon].zone : 0,
                               {kNoVertex, is_inside ? kInsidePart : 0},
                               0};
    }
  }
};

// Searches for the points that are inside, or for those that are not. An arc replaces an inside hit only if
// its feature is earlier.
void search_for(Executor& exec, bool inside, const PointsView& points, double within_m,
                const NearestArcSearch& search, Hit* hits) {
  const Ranges chosen = make_ranges(
      exec, points.count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        return (hits[i].arc.part == kInsidePart) == inside ? 1 : 0;
      });
  if (chosen.items == 0) return;
  const std::uint64_t* const offsets = chosen.offsets.data();
  const auto buffer = exec.allocate<LonLat>(chosen.items);
  LonLat* const coordinates = buffer.data();
  exec.for_each(
      points.count, GEOARC_LAMBDA(std::size_t i) {
        if (offsets[i + 1] != offsets[i]) coordinates[offsets[i]] = points.coordinates[i];
      });
  const Buffer<Hit> found_buffer = search({coordinates, chosen.items, points.unit}, within_m);
  const Hit* const found = found_buffer.data();
  exec.for_each(
      points.count, GEOARC_LAMBDA(std::size_t i) {
        if (offsets[i + 1] == offsets[i]) return;
        const Hit hit = found[offsets[i]];
        if (hit.arc.vertex == kNoVertex || (inside && hit.feature >= hits[i].feature)) return;
        hits[i] = {static_cast<std::uint32_t>(i), hit.feature, hit.arc, hit.distance_m};
      });
}

}  // namespace

Buffer<Hit> hits_among_zones(Executor& exec, const PointsView& points, IndexedZones& zones,
                             const NearestJob& job, const NearestArcSearch& search) {
  auto hits = exec.allocate<Hit>(points.count);
  exec.for_each(lane_groups(points.count),
                FindInsides{grid_for(exec, zones, points.count), points, hits.data()}, 8 * kHeavyGrain);
  exec.end_stage("locate points");
  search_for(exec, false, points, job.search.options.within_m, search, hits.data());
  // A point inside a zone may also lie on a line that comes earlier. A search with no reach is quick.
  if (!job.search.b->polygons()->is_line.empty()) search_for(exec, true, points, 0, search, hits.data());
  return hits;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
