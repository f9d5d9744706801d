#include "engine/src/table/geometry/placement.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "engine/src/table/angles.h"
#include "engine/src/table/buffer.h"
#include "engine/src/table/geometry/coordinate_checks.h"
#include "engine/src/table/geometry/datum.h"
#include "engine/src/table/geometry/edges.h"
#include "engine/src/table/geometry/rings.h"
#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kFewestVerticesPerThread = 50'000;  // To repay setting up its transformation.

constexpr double kNotableStray = 100;  // Times the edge error.

void own_vertices(RawLayer& raw) {
  if (std::exchange(raw.is_borrowed, false)) raw.layer.vertices = to_column<LonLat>(raw.layer.vertices);
}

void convert_to_degrees(RawLayer& raw) {
  if (raw.layer.unit == AngleUnit::kDegrees) return;
  own_vertices(raw);
  for (LonLat& vertex : raw.layer.vertices)
    vertex = {vertex.lon * 180 / std::numbers::pi, vertex.lat * 180 / std::numbers::pi};
  raw.layer.unit = AngleUnit::kDegrees;
}

// The advice holds for the whole input, so it is not given where it would send any line the long way round.
void report_stray(const ReadJob& job, const Stray& stray, const char* straight_edge, RawLayer& raw) {
  if (!raw.edges_are_drawn) return;
  if (stray.leaves_map) return raw.diagnostics.push_back({Topic::kStray, "", HUGE_VAL});
  if (stray.distance_m <= kNotableStray * job.options.edge_error_m) return;
  const Place place = Locator(raw.layer.lines())(static_cast<std::int64_t>(stray.vertex));
  raw.diagnostics.push_back(
      {Topic::kStray,
       fmt::format("{}: lines are great circles, and this one strays {} from its {}. If "
                   "they are all straight on the map, give {} linear.",
                   raw.layer.describe(place), length_in_words(stray.distance_m), straight_edge,
                   job.option("edges")),
       stray.distance_m});
}

void transform(const ReadJob& job, const Crs& source, const Crs& datum, const Column<LonLat>& vertices) {
  const std::size_t share =
      std::max(vertices.size() / static_cast<std::size_t>(job.threads) + 1, kFewestVerticesPerThread);
  run_ranges(vertices.size(), share, job.threads, [&](std::size_t begin, std::size_t end) {
    const Projection project(job, source, datum);
    for (; begin < end; begin += kFewestVerticesPerThread) {
      project({vertices.data() + begin, std::min(end - begin, kFewestVerticesPerThread)});
      job.advance(0);
    }
  });
}

// The same ones however the file is cut into ranges.
std::vector<LonLat> sample_vertices(const Layer& layer) {
  constexpr std::int64_t kStride = 61;  // A prime, since fids may go in round steps.
  std::vector<LonLat> sample;
  for (std::size_t feature = 0; feature < layer.feature_count(); ++feature) {
    if (layer.fids[feature] > kStride && layer.fids[feature] % kStride != 0) continue;
    const std::size_t begin = first_vertex(layer, first_part(layer, feature));
    const std::size_t end = first_vertex(layer, first_part(layer, feature + 1));
    for (std::size_t vertex = begin; vertex < end; vertex += (end - begin) / kStride + 1)
      sample.push_back(layer.vertices[vertex]);
  }
  return sample;
}

void note_missing_shift(const ReadJob& job, const Crs& source, const Crs& datum, RawLayer& raw) {
  if (source.radius_m != kEarthRadiusM || !is_ballpark(job, source, datum, sample_vertices(raw.layer)))
    return;
  raw.diagnose(Topic::kNoDatumShift,
               fmt::format("PROJ knows no datum shift from {} to {} here, and applies none. Positions may be "
                           "hundreds of metres off.",
                           source.name, datum.datum_name));
}

void transform_layer(const ReadJob& job, const Crs& source, const Crs& datum, Edges edges, RawLayer& raw) {
  Layer& layer = raw.layer;
  note_missing_shift(job, source, datum, raw);
  raw.scan.reset();
  if (layer.kind == GeometryKind::kPoints) return transform(job, source, datum, layer.vertices);

  const Projection project(job, source, datum);
  const bool follows_rings = edges == Edges::kAuto && source.metres_per_unit > 0;
  if (follows_rings)
    report_stray(job, measure_stray(layer, source, project, job.options.edge_error_m), "projected edge", raw);
  const bool has_rings = std::ranges::any_of(layer.part_roles, is_ring);
  const Straight straight = edges == Edges::kLinear      ? Straight::kAll
                            : follows_rings && has_rings ? Straight::kRings
                                                         : Straight::kNone;
  const RingProbes probes(layer, source, edges, project);
  const Column<LonLat> mapped =
      straight == Straight::kNone ? layer.vertices : to_column<LonLat>(layer.vertices);
  transform(job, source, datum, mapped);
  follow_straight_edges(job, project, straight, source.metres_per_unit, datum.radius_m, mapped, layer);
  probes.keep_sides(layer);
}

// In the source's own geographic CRS, where `half_turn` is 180 degrees.
void follow_geographic_edges(const ReadJob& job, Edges edges, double half_turn, double radius_m,
                             RawLayer& raw) {
  const std::size_t given = raw.layer.vertices.size();
  if (edges == Edges::kAuto) {
    refuse_ambiguous(job, half_turn, raw);
    follow_ring_edges(job, half_turn, radius_m, raw.layer);
  }
  if (raw.layer.vertices.size() != given) raw.scan.reset();
  if (edges == Edges::kLinear || !scan_vertices(raw, job.threads).has_fault) return;
  split_meridians(half_turn, raw.layer);
  raw.scan.reset();
}

// Without a transformation.
void follow_lonlat_edges(const ReadJob& job, Edges edges, double radius_m, RawLayer& raw) {
  Layer& layer = raw.layer;
  if (edges != Edges::kLinear)
    return follow_geographic_edges(job, edges, in_unit(180, AngleUnit::kDegrees, layer.unit), radius_m, raw);
  convert_to_degrees(raw);
  follow_straight_edges(job, Projection(), Straight::kAll, 0, radius_m, layer.vertices, layer);
  raw.scan.reset();
}

Edges edges_of(const ReadJob& job, const RawLayer& raw) {
  return job.options.edges == Edges::kAuto && raw.declares_arcs ? Edges::kArc : job.options.edges;
}

}  // namespace

void follow_track_edges(const ReadJob& job, RawLayer& raw) {
  follow_lonlat_edges(job, job.options.edges, raw.layer.radius_m, raw);
}

void place_on_datum(const ReadJob& job, const Crs& datum, RawLayer& raw) {
  Layer& layer = raw.layer;
  const Crs* crs = raw.crs ? &*raw.crs : nullptr;
  const bool is_lonlat = crs == nullptr || crs->lonlat_degrees;
  const bool is_transformed = !is_lonlat || (crs != nullptr && !is_on_datum(*job.crs_library, *crs, datum));
  if (is_transformed) layer.source_crs_name = crs->name;
  if (layer.vertices.empty()) return;
  if (is_transformed) own_vertices(raw);
  const bool has_tracks = raw.track_source != TrackSource::kNone;
  if (job.options.edges == Edges::kLinear && has_tracks && !is_lonlat)
    job.fail(fmt::format("--edges linear cannot follow tracks that are projected. Give {} auto.",
                         job.option("edges")));
  if (!is_lonlat && layer.unit == AngleUnit::kRadians) {
    job.fail(fmt::format("its CRS, {}, is not longitude and latitude in degrees. Leave out --radians.",
                         crs->name));
  }

  if (raw.counted_west && crs != nullptr && crs->counts_west) {
    for (LonLat& vertex : layer.vertices) vertex.lon = -vertex.lon;  // The CRS will turn them again.
  }

  // Tracks get their edges once their fixes are in order.
  const bool has_edges = !has_tracks && layer.kind != GeometryKind::kPoints;
  const Edges edges = has_tracks ? Edges::kArc : edges_of(job, raw);
  if (edges == Edges::kAuto) layer.parallel_error_m = job.options.edge_error_m;
  if (is_lonlat) {
    check_coordinates(job, CheckedAs::kVertices, raw);
  } else {
    refuse_off_map(job, *crs, raw);
  }
  if (is_lonlat && has_edges && edges == Edges::kAuto) {
    Stray stray = scan_vertices(raw, job.threads).along_parallels;
    stray.distance_m *= datum.radius_m / kEarthRadiusM;
    report_stray(job, stray, "parallel", raw);
  }
  if (is_transformed) {
    convert_to_degrees(raw);
    if (has_edges && crs->half_turn > 0)
      follow_geographic_edges(job, edges, crs->half_turn, datum.radius_m, raw);
    transform_layer(job, *crs, datum, edges, raw);
  } else if (has_edges) {
    follow_lonlat_edges(job, edges, datum.radius_m, raw);
  }
  if (has_edges || is_transformed)
    check_coordinates(job, is_transformed ? CheckedAs::kProjected : CheckedAs::kArcs, raw);
  if (raw.has_loose_rings) group_rings(job, datum.radius_m, layer);
}

}  // namespace geoarc::io
