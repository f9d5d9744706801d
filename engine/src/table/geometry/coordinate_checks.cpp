#include "engine/src/table/geometry/coordinate_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/geometry/edges.h"
#include "engine/src/table/geometry/long_way.h"
#include "engine/src/table/geometry/off_map.h"
#include "engine/src/table/tasks.h"
#include "geoarc/check.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kVerticesPerTask = std::size_t{1} << 18;

// Under this step in longitude, an arc stays within a metre of its parallel.
constexpr double kLongEdgeDeg = 0.09;

// How far the middle of an arc lies from the parallel through its ends.
double bulge_m(LonLat from, LonLat to) {
  const double half_step = std::remainder(to.lon - from.lon, 360) / 2 * kRadiansPerDegree;
  const double latitude = std::abs(from.lat) * kRadiansPerDegree;
  return kEarthRadiusM *
         (std::atan2(std::sin(latitude), std::cos(latitude) * std::cos(half_step)) - latitude);
}

bool is_long_step(LonLat from, LonLat to) { return !(std::abs(to.lon - from.lon) <= kLongEdgeDeg); }

// Whether a step of 360 degrees only names one place twice, as in 179, 180, -180, -179.
bool passes_through(std::span<const LonLat> line, std::size_t edge) {
  const double step = line[edge + 1].lon - line[edge].lon;
  const auto leads_across = [&](std::size_t other) {
    return (line[other].lon - line[other + 1].lon) * step > 0;
  };
  return (edge > 0 && leads_across(edge - 1)) || (edge + 2 < line.size() && leads_across(edge + 1));
}

// A line that is nothing but a step from one side of the map to the other.
bool only_spans_map(std::span<const LonLat> line) {
  const auto is_at_start = [&](const LonLat& at) {
    return at.lat == line[0].lat && std::remainder(at.lon - line[0].lon, 360) == 0;
  };
  return !line.empty() && std::abs(line[0].lat) < 90 && line.back().lon != line[0].lon &&
         std::ranges::all_of(line, is_at_start);
}

std::string hint(const ReadJob& job, const RawLayer& raw, CheckedAs checked_as, LonLat vertex) {
  const bool is_finite = std::isfinite(vertex.lon) && std::isfinite(vertex.lat);
  if (checked_as == CheckedAs::kProjected) {
    return is_finite ? ""
                     : " It lies outside its CRS: if that is the wrong one, give the right one with --crs.";
  }
  if (!is_finite || !check_points({&vertex, 1}, raw.layer.unit)) return "";
  if (raw.layer.unit == AngleUnit::kRadians) {
    if (job.options.table_unit == AngleUnit::kRadians) return " If these are degrees, leave out --radians.";
    return " Its header says radians. If these are degrees, give " + job.option("columns") +
           " lon_deg=NAME,lat_deg=NAME.";
  }
  if (std::abs(vertex.lon) <= 90 && std::abs(vertex.lat) <= 360) {
    return " Are the axes swapped? Longitude comes first. Name a table's with --columns, or a projection "
           "with --crs.";
  }
  return " If the coordinates are projected, give their CRS with --crs.";
}

// Throws InputError for the first feature that has a part with a fault or, under skip_invalid, drops and
// lists them.
void refuse_parts(const ReadJob& job, RawLayer& raw,
                  const std::function<std::optional<Fault>(std::size_t part)>& find_fault) {
  const Layer& layer = raw.layer;
  const std::size_t most_listed = raw.skipped.size() + kMaxListedRefusals;
  BigVector<std::size_t> refused;
  for (std::size_t feature = 0; feature < layer.feature_count(); ++feature) {
    for (std::size_t part = first_part(layer, feature); part < first_part(layer, feature + 1); ++part) {
      const std::optional<Fault> fault = find_fault(part);
      if (!fault) continue;
      const Place place{static_cast<std::int64_t>(feature),
                        static_cast<std::int64_t>(part - first_part(layer, feature)),
                        static_cast<std::int64_t>(fault->vertex)};
      if (!job.options.skip_invalid) throw layer.refusal(place, fault->reason);
      refused.push_back(feature);
      ++raw.layer.omitted.invalid;
      if (raw.skipped.size() < most_listed)
        raw.skipped.push_back({layer.fids[feature], layer.refusal(place, fault->reason).what()});
      break;
    }
  }
  if (refused.empty()) return;
  BigVector<std::size_t> kept;
  for (std::size_t feature = 0; feature < layer.feature_count(); ++feature) {
    if (!std::ranges::binary_search(refused, feature)) kept.push_back(feature);
  }
  keep_features(raw, kept);
}

}  // namespace

void scan_part(std::span<const LonLat> vertices, PartRole role, std::size_t first, AngleUnit unit,
               VertexScan& scan) {
  scan.has_fault = scan.has_fault || check_part(vertices, unit).has_value();
  if (unit != AngleUnit::kDegrees || is_ring(role)) return;
  // A digitised border wavers. But a lone arc, such as a route, ends near its start's latitude by chance.
  const double most_slope = vertices.size() > 2 ? 1e-4 : 0;
  for (std::size_t index = 0; index + 1 < vertices.size(); ++index) {
    const LonLat from = vertices[index];
    const LonLat to = vertices[index + 1];
    if (!is_long_step(from, to)) continue;
    const double step = std::abs(to.lon - from.lon);
    if (step == 360 && !passes_through(vertices, index)) {
      scan.may_span_map = true;
      const LonLat middle{(from.lon + to.lon) / 2, (from.lat + to.lat) / 2};
      scan.along_parallels += {kEarthRadiusM * distance_to_arc_rad(middle, from, to), first + index};
    } else if (step > 180) {
      scan.along_parallels.leaves_map = true;
    } else if (std::abs(to.lat - from.lat) <= most_slope * step) {
      scan.along_parallels += {bulge_m(from, to), first + index};
    }
  }
}

VertexScan merge_scans(std::span<const VertexScan> scans) {
  VertexScan merged;
  for (const VertexScan& more : scans) {
    merged.has_fault |= more.has_fault;
    merged.may_span_map |= more.may_span_map;
    merged.along_parallels += more.along_parallels;
  }
  return merged;
}

const VertexScan& scan_vertices(RawLayer& raw, int threads) {
  if (raw.scan) return *raw.scan;
  const Layer& layer = raw.layer;
  std::vector<VertexScan> scans(layer.vertices.size() / kVerticesPerTask + 1);
  run_ranges(layer.vertices.size(), kVerticesPerTask, threads, [&](std::size_t begin, std::size_t end) {
    VertexScan& own = scans[begin / kVerticesPerTask];
    if (layer.kind == GeometryKind::kPoints) {
      own.has_fault = check_points({layer.vertices.data() + begin, end - begin}, layer.unit).has_value();
      return;
    }
    const auto* first = std::ranges::lower_bound(layer.part_offsets, static_cast<std::int64_t>(begin));
    for (auto part = static_cast<std::size_t>(first - layer.part_offsets.begin());
         first_vertex(layer, part) < end; ++part) {
      scan_part(part_vertices(layer, part), layer.part_roles[part], first_vertex(layer, part), layer.unit,
                own);
    }
  });
  return raw.scan.emplace(merge_scans(scans));
}

bool fits_lonlat(RawLayer& raw, int threads) {
  if (raw.layer.vertices.empty()) return !raw.exceeds_lonlat;
  return !scan_vertices(raw, threads).has_fault || !check_points(raw.layer.vertices, raw.layer.unit);
}

void check_coordinates(const ReadJob& job, CheckedAs checked_as, RawLayer& raw) {
  const bool has_arcs = checked_as != CheckedAs::kVertices && !job.options.takes_antipodes;
  // The scan knows only the sphere. The engine refuses what else an ellipsoid does, but cannot skip it.
  const double flattening =
      has_arcs && job.options.skip_invalid ? job.options.ellipsoid.value_or(Ellipsoid()).flattening : 0;
  if (!scan_vertices(raw, job.threads).has_fault && flattening == 0) return;
  refuse_parts(job, raw, [&](std::size_t part) {
    const std::span<const LonLat> vertices = part_vertices(raw.layer, part);
    std::optional<Fault> fault =
        has_arcs ? check_arcs(vertices, {.unit = raw.layer.unit, .flattening = flattening})
                 : check_points(vertices, raw.layer.unit);
    if (!fault) return fault;
    if (!fault->reason.ends_with('.')) fault->reason += '.';
    fault->reason += hint(job, raw, checked_as, vertices[fault->vertex]);
    return fault;
  });
}

void refuse_off_map(const ReadJob& job, const Crs& crs, RawLayer& raw) {
  const Layer& layer = raw.layer;
  const BigVector<std::uint8_t> is_off = mark_off_map(job, crs, layer.vertices);
  if (is_off.empty()) return;
  refuse_parts(job, raw, [&](std::size_t part) -> std::optional<Fault> {
    const std::span<const LonLat> vertices = part_vertices(layer, part);
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
      if (is_off[first_vertex(layer, part) + vertex] == 0) continue;
      return Fault{vertex,
                   fmt::format("the point {} {} lies outside its CRS, {}. If that is the wrong one, give the "
                               "right one with {}.",
                               vertices[vertex].lon, vertices[vertex].lat, crs.name, job.option("crs"))};
    }
    return std::nullopt;
  });
}

void refuse_ambiguous(const ReadJob& job, double half_turn, RawLayer& raw) {
  const Layer& layer = raw.layer;
  const bool checks_lines =
      raw.edges_are_drawn && half_turn == 180 && scan_vertices(raw, job.threads).may_span_map;
  if (job.options.is_only_drawn) return;
  if (!checks_lines && std::ranges::none_of(layer.part_roles, is_ring)) return;
  const std::string edges = job.option("edges");
  refuse_parts(job, raw, [&](std::size_t part) -> std::optional<Fault> {
    const std::span<const LonLat> vertices = part_vertices(layer, part);
    if (!is_ring(layer.part_roles[part])) {
      if (!checks_lines || !only_spans_map(vertices)) return std::nullopt;
      return Fault{
          0, fmt::format("the line from longitude {} to {} could circle the globe, or have no length. If its "
                         "edges are straight on the map, give {} linear. If they are arcs, give {} arc.",
                         vertices.front().lon, vertices.back().lon, edges, edges)};
    }
    const std::optional<AmbiguousBox> box = find_ambiguous_box(vertices, half_turn);
    if (!box) return std::nullopt;
    return Fault{
        0, fmt::format("the box from longitude {0} to {1} could go either way round. For the short way, "
                       "write {0} as {2:.12g}. For the way that a flat map shows, give {3} linear.",
                       box->west, box->east, box->west + 2 * half_turn, edges)};
  });
}

}  // namespace geoarc::io
