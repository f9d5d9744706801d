#include "geoarc/clip.h"

#include <string>

#include "engine/src/arguments.h"
#include "engine/src/clip_jobs.h"
#include "engine/src/workloads.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerZoneVertex = 250e-9;
constexpr double kSecondsPerLineVertex = 30e-9;
constexpr double kSecondsPerPoint = 25e-9;
constexpr double kVisitCostInContacts = 4;

ZoneRings checked_rings(const Polygons& zones) {
  const Lines& rings = zones.rings;
  require_valid(rings);
  const std::span<const std::int64_t> polygons = zones.polygon_offsets;
  if (!polygons.empty()) require_offsets(polygons, rings.part_count(), "polygon_offsets");
  const auto first_ring = [&](std::size_t zone) {
    return rings.feature_offsets.empty() ? static_cast<std::int64_t>(zone) : rings.feature_offsets[zone];
  };
  ZoneRings result{rings, std::vector<RingOwner>(rings.part_count())};
  std::size_t polygon = 0;
  for (std::size_t zone = 0; zone < rings.feature_count(); ++zone) {
    for (std::int64_t ring = first_ring(zone); ring < first_ring(zone + 1); ++ring) {
      while (!polygons.empty() && polygons[polygon + 1] <= ring) ++polygon;
      const std::int64_t first = polygons.empty() ? first_ring(zone) : polygons[polygon];
      if (first < first_ring(zone)) throw UsageError("a polygon's rings must all belong to one feature");
      result.owners[ring] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(zone)};
    }
  }
  return result;
}

double count_of(View<const LonLat> vertices) { return static_cast<double>(vertices.size()); }

}  // namespace

Visits clip(Engine& engine, const Lines& lines, const Polygons& zones, const Sphere& sphere) {
  const ZoneRings rings = checked_rings(zones);
  const Operand borders(zones.rings);
  Workload workload = checked_workload(engine, {lines, &borders, {.sphere = sphere}});
  workload.thread_seconds = kVisitCostInContacts * workload.thread_seconds +
                            kSecondsPerLineVertex * count_of(lines.vertices) +
                            kSecondsPerZoneVertex * count_of(zones.rings.vertices);
  workload.round_trips += 20;
  return engine.state().run(workload, [&](auto& exec) { return run_clip_lines(exec, lines, rings, sphere); });
}

PointsInZones clip(Engine& engine, const Points& points, const Polygons& zones) {
  if (points.size() > kMaxVertices) {
    throw InputError("a layer may have at most " + std::to_string(kMaxVertices) + " points");
  }
  const ZoneRings rings = checked_rings(zones);
  Workload workload{.thread_seconds = kSecondsPerPoint * count_of(points.coordinates) +
                                      kSecondsPerZoneVertex * count_of(zones.rings.vertices),
                    .transfer_bytes = sizeof(std::uint32_t) * points.size(),
                    .round_trips = 15};
  workload.add_input(points.coordinates);
  workload.add_input(zones.rings.vertices);
  return engine.state().run(workload, [&](auto& exec) { return run_clip_points(exec, points, rings); });
}

Contacts ring_crossings(Engine& engine, const Polygons& zones, const Sphere& sphere) {
  Lines each_alone = zones.rings;
  each_alone.feature_offsets = {};
  try {
    return intersect(engine, each_alone,
                     {.sphere = sphere, .touch = false, .overlap = false, .pairs = Pairs::kWithin});
  } catch (const CoordinateError& error) {
    const std::int64_t vertex = each_alone.part_offsets[error.place().feature] + error.place().vertex;
    throw CoordinateError(0, Locator(zones.rings)(vertex), error.reason());
  }
}

}  // namespace geoarc
