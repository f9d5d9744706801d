#include "geoarc/clip.h"

#include <algorithm>
#include <functional>

#include "engine/src/index/chords.h"
#include "engine/src/index/operand.h"
#include "engine/src/ops/clip/jobs.h"
#include "engine/src/ops/intersect/workloads.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/batches.h"
#include "engine/src/runtime/columns.h"
#include "geoarc/error.h"
#include "kernels/math/double_double.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerLineVertex = 30e-9;
constexpr double kSecondsToLocatePoint = 25e-9;
constexpr double kVisitCostInContacts = 4;

// Bare lines are rings that each make a polygon, since `{rings}` in braces gives such an operand.
Operand checked_zones(const Operand& given) {
  const bool is_bare = given.polygons() == nullptr && given.index() == nullptr && !given.is_points();
  const Operand zones = is_bare ? Operand(Polygons{given.lines()}) : given;
  if (zones.polygons() == nullptr)
    throw UsageError("zones must be Polygons, or an index that was made from them");
  require_only_rings(*zones.polygons());
  if (zones.index() == nullptr) require_valid(zones.lines());
  return zones;
}

double count_of(View<const LonLat> vertices) { return static_cast<double>(vertices.size()); }

// The batches get at least as much memory for themselves as the zones' index takes.
BatchPlan plan_for(Workload whole, const Operand& zones, std::size_t bytes_per_weight, bool streams) {
  whole.thread_seconds += zone_index_seconds(zones);
  const std::size_t zone_bytes = zone_index_bytes(zones);
  return {std::move(whole), bytes_per_weight, zone_bytes, zones.index() != nullptr ? 0 : 2 * zone_bytes,
          streams};
}

void clip_lines(Engine& engine, const Lines& lines, View<const double> times, const Operand& given_zones,
                const Sphere& sphere, Kept kept, const Stream<Visits>& stream, bool streams) {
  const Operand checked = checked_zones(given_zones);
  require_valid(sphere);
  require_vertex_times(times, lines);
  const SearchedOperand searched(engine, checked, 1, {sphere.flattening}, true);
  const Operand& zones = searched.operand();
  Workload workload = checked_workload(engine, {lines, &zones, {.sphere = sphere}});
  workload.thread_seconds =
      kVisitCostInContacts * workload.thread_seconds + kSecondsPerLineVertex * count_of(lines.vertices);
  workload.add_input(times);
  workload.round_trips += 20;
  SharedOperand shared(zones, 1);
  const auto compute = [&](Batch& batch) {
    const Operand polygons = shared.for_batch(batch);
    const Lines& some = batch.slice().lines();
    const View<const double> their_times = batch.slice().part_of(times);
    std::optional<Chords> chords;
    if (sphere.flattening != 0) chords = cut_into_chords(batch, {some, 0, {sphere.flattening}});
    return batch.run([&](auto& exec) {
      return run_clip_lines(exec, chords ? chords->lines() : some, their_times, polygons, sphere, kept,
                            {chords ? &*chords : nullptr, searched.chords()});
    });
  };
  in_batches(engine, lines, plan_for(workload, zones, 64, streams), stream.shares, compute,
             [&](const Visits& visits, const Slice& slice) {
               shift(engine, visits.entry.vertex, slice.first_vertex());
               shift(engine, visits.exit.vertex, slice.first_vertex());
               stream.take(as_result(engine, visits), slice.features());
             });
}

void clip_points(Engine& engine, const Points& points, const Operand& given_zones, const Sphere& sphere,
                 const Stream<PointsInZones>& stream, bool streams) {
  const Operand checked = checked_zones(given_zones);
  require_valid(sphere);
  const SearchedOperand searched(engine, checked, 1, {sphere.flattening}, true);
  const Operand& zones = searched.operand();
  Workload workload{.thread_seconds = kSecondsToLocatePoint * count_of(points.coordinates),
                    .transfer_bytes = sizeof(std::uint32_t) * points.size(),
                    .round_trips = 11};
  workload.add_input(points.coordinates);
  add_operand(workload, engine, zones);
  SharedOperand shared(zones, 1);
  const auto compute = [&](Batch& batch) {
    const Operand polygons = shared.for_batch(batch);
    const Points some = batch.slice().points();
    return batch.run([&](auto& exec) { return run_clip_points(exec, some, polygons); });
  };
  in_batches(engine, points, plan_for(workload, zones, 32, streams), stream.shares, compute,
             [&](const PointsInZones& held, const Slice& slice) {
               shift(engine, held.point, slice.first_vertex());
               stream.take(as_result(engine, held), slice.features());
             });
}

Visits all_visits(Engine& engine, const Lines& lines, std::span<const double> times, const Operand& zones,
                  const Sphere& sphere, Kept kept) {
  std::vector<Visits> batches;
  clip_lines(engine, lines, times, zones, sphere, kept, collect_in(batches), false);
  ZoneTotals totals;
  for (const Visits& batch : batches) totals += batch.totals;
  Visits all = joined(engine, std::move(batches));
  all.totals = std::move(totals);
  return all;
}

PointsInZones all_holders(Engine& engine, const Points& points, const Operand& zones, const Sphere& sphere) {
  std::vector<PointsInZones> batches;
  clip_points(engine, points, zones, sphere, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

// Into new columns, since copies of these totals share the old ones.
template <class T>
Column<T> new_column(std::size_t size) {
  return {std::make_shared<T[]>(size), size};
}

// Adds to totals that are each kept as a rounded value and its rest.
void add_with_rests(Column<double>& rounded, Column<double>& rests, const Column<double>& more,
                    const Column<double>& more_rests) {
  const Column<double> own = std::exchange(rounded, new_column<double>(more.size()));
  const Column<double> own_rests = std::exchange(rests, new_column<double>(more.size()));
  for (std::size_t zone = 0; zone < more.size(); ++zone) {
    const Dd<double> both = Dd<double>{own[zone], own_rests[zone]} + Dd<double>{more[zone], more_rests[zone]};
    rounded[zone] = both.hi;
    rests[zone] = both.lo;
  }
}

}  // namespace

ZoneTotals& ZoneTotals::operator+=(const ZoneTotals& more) {
  ZoneTotals sum = visits.empty() ? more : *this;
  if (!visits.empty() && !more.visits.empty()) {
    if (more.visits.size() != visits.size()) throw UsageError("only totals for the same zones can be added");
    sum.visits = new_column<std::uint64_t>(visits.size());
    std::ranges::transform(visits, more.visits, sum.visits.begin(), std::plus());
    add_with_rests(sum.length_m, sum.rest_m, more.length_m, more.rest_m);
    add_with_rests(sum.duration_s, sum.rest_s, more.duration_s, more.rest_s);
  }
  sum.in_several_m = in_several_m += more.in_several_m;
  sum.in_none_m = in_none_m += more.in_none_m;
  return *this = sum;
}

Visits clip(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere,
            std::span<const double> times_s) {
  return all_visits(engine, lines, times_s, zones, sphere, Kept::kInside);
}

PointsInZones clip(Engine& engine, const Points& points, const Operand& zones, const Sphere& sphere) {
  return all_holders(engine, points, zones, sphere);
}

void clip(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere,
          const Stream<Visits>& stream, std::span<const double> times_s) {
  clip_lines(engine, lines, times_s, zones, sphere, Kept::kInside, stream, true);
}

void clip(Engine& engine, const Points& points, const Operand& zones, const Stream<PointsInZones>& stream,
          const Sphere& sphere) {
  clip_points(engine, points, zones, sphere, stream, true);
}

Visits clip_outside(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere,
                    std::span<const double> times_s) {
  return all_visits(engine, lines, times_s, zones, sphere, Kept::kOutside);
}

void clip_outside(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere,
                  const Stream<Visits>& stream, std::span<const double> times_s) {
  clip_lines(engine, lines, times_s, zones, sphere, Kept::kOutside, stream, true);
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
