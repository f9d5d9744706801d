#include "geoarc/clip.h"

#include <string>

#include "engine/src/arguments.h"
#include "engine/src/batches.h"
#include "engine/src/clip_jobs.h"
#include "engine/src/columns.h"
#include "engine/src/workloads.h"
#include "geoarc/error.h"
#include "kernels/math/double_double.h"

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

// Each batch indexes the zones again, so it has at least as much memory for itself as they take.
BatchPlan plan_for(const Workload& whole, const Polygons& zones, std::size_t bytes_per_weight, bool streams) {
  constexpr std::size_t kBytesPerZoneVertex = 200;
  const std::size_t zone_bytes = kBytesPerZoneVertex * zones.rings.vertices.size();
  return {whole, bytes_per_weight, zone_bytes, 2 * zone_bytes, streams};
}

void clip_lines(Engine& engine, const Lines& lines, const Polygons& zones, const Sphere& sphere,
                const Stream<Visits>& stream, bool streams) {
  const ZoneRings rings = checked_rings(zones);
  const Operand borders(zones.rings);
  Workload workload = checked_workload(engine, {lines, &borders, {.sphere = sphere}});
  workload.thread_seconds = kVisitCostInContacts * workload.thread_seconds +
                            kSecondsPerLineVertex * count_of(lines.vertices) +
                            kSecondsPerZoneVertex * count_of(zones.rings.vertices);
  workload.round_trips += 20;
  const auto compute = [&](Batch& batch) {
    const Lines& some = batch.slice().lines();
    return batch.run([&](auto& exec) { return run_clip_lines(exec, some, rings, sphere); });
  };
  in_batches(engine, lines, plan_for(workload, zones, 64, streams), stream.shares, compute,
             [&](const Visits& visits, const Slice& slice) {
               shift(engine, visits.entry.vertex, slice.first_vertex());
               shift(engine, visits.exit.vertex, slice.first_vertex());
               stream.take(as_result(engine, visits), slice.features());
             });
}

void clip_points(Engine& engine, const Points& points, const Polygons& zones,
                 const Stream<PointsInZones>& stream, bool streams) {
  const ZoneRings rings = checked_rings(zones);
  Workload workload{.thread_seconds = kSecondsPerPoint * count_of(points.coordinates) +
                                      kSecondsPerZoneVertex * count_of(zones.rings.vertices),
                    .transfer_bytes = sizeof(std::uint32_t) * points.size(),
                    .round_trips = 15};
  workload.add_input(points.coordinates);
  workload.add_input(zones.rings.vertices);
  const auto compute = [&](Batch& batch) {
    const Points some = batch.slice().points();
    return batch.run([&](auto& exec) { return run_clip_points(exec, some, rings); });
  };
  in_batches(engine, points, plan_for(workload, zones, 32, streams), stream.shares, compute,
             [&](const PointsInZones& held, const Slice& slice) {
               shift(engine, held.point, slice.first_vertex());
               stream.take(as_result(engine, held), slice.features());
             });
}

// Into new columns, since copies of these totals share the old ones.
template <class T>
Column<T> new_column(std::size_t size) {
  return {std::make_shared<T[]>(size), size};
}

}  // namespace

ZoneTotals& ZoneTotals::operator+=(const ZoneTotals& more) {
  if (more.visits.empty() || visits.empty()) {
    const ZoneTotals& only = visits.empty() ? more : *this;
    return *this = {only.visits, only.length_m, only.rest_m, in_several_m += more.in_several_m,
                    in_none_m += more.in_none_m};
  }
  const std::size_t zones = visits.size();
  if (more.visits.size() != zones) throw UsageError("only totals for the same zones can be added");
  const ZoneTotals sum{new_column<std::uint64_t>(zones), new_column<double>(zones), new_column<double>(zones),
                       in_several_m += more.in_several_m, in_none_m += more.in_none_m};
  for (std::size_t zone = 0; zone < zones; ++zone) {
    const Dd<double> both_m =
        Dd<double>{length_m[zone], rest_m[zone]} + Dd<double>{more.length_m[zone], more.rest_m[zone]};
    sum.visits[zone] = visits[zone] + more.visits[zone];
    sum.length_m[zone] = both_m.hi;
    sum.rest_m[zone] = both_m.lo;
  }
  return *this = sum;
}

Visits clip(Engine& engine, const Lines& lines, const Polygons& zones, const Sphere& sphere) {
  std::vector<Visits> batches;
  clip_lines(engine, lines, zones, sphere, collect_in(batches), false);
  ZoneTotals totals;
  for (const Visits& batch : batches) totals += batch.totals;
  Visits all = joined(engine, std::move(batches));
  all.totals = std::move(totals);
  return all;
}

PointsInZones clip(Engine& engine, const Points& points, const Polygons& zones) {
  std::vector<PointsInZones> batches;
  clip_points(engine, points, zones, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

void clip(Engine& engine, const Lines& lines, const Polygons& zones, const Sphere& sphere,
          const Stream<Visits>& stream) {
  clip_lines(engine, lines, zones, sphere, stream, true);
}

void clip(Engine& engine, const Points& points, const Polygons& zones, const Stream<PointsInZones>& stream) {
  clip_points(engine, points, zones, stream, true);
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
