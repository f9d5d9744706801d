#include "engine/src/table/geometry/rings.h"

#include <algorithm>
#include <cmath>

#include "engine/src/table/buffer.h"
#include "geoarc/check.h"
#include "geoarc/rings.h"

namespace geoarc::io {
namespace {

// A point well inside a ring on its plane: the middle of the widest span along a line near half its height.
std::optional<LonLat> inner_point(std::span<const LonLat> ring) {
  const auto [low, high] = std::ranges::minmax(ring, {}, &LonLat::lat);
  const double y =
      std::lerp(low.lat, high.lat, 0.4871);  // Off the middle, where vertices and seams often are.
  std::vector<double> crossings;
  for (std::size_t edge = 0; edge + 1 < ring.size(); ++edge) {
    const LonLat& from = ring[edge];
    const LonLat& to = ring[edge + 1];
    if ((from.lat > y) != (to.lat > y))
      crossings.push_back(std::lerp(from.lon, to.lon, (y - from.lat) / (to.lat - from.lat)));
  }
  std::ranges::sort(crossings);
  std::optional<LonLat> inner;
  double widest = 0;
  for (std::size_t exit = 1; exit < crossings.size(); exit += 2) {
    if (crossings[exit] - crossings[exit - 1] <= widest) continue;
    widest = crossings[exit] - crossings[exit - 1];
    inner = {std::lerp(crossings[exit - 1], crossings[exit], 0.4871), y};
  }
  return inner;
}

// A smaller ring encloses its smaller side, both before and after.
bool is_large(std::span<const LonLat> ring, const Crs& crs) {
  const auto [west, east] = std::ranges::minmax(ring, {}, &LonLat::lon);
  if (crs.half_turn > 0) return east.lon - west.lon >= crs.half_turn;
  const auto [south, north] = std::ranges::minmax(ring, {}, &LonLat::lat);
  return std::hypot(east.lon - west.lon, north.lat - south.lat) * crs.metres_per_unit > crs.radius_m;
}

bool geographic_ring_encloses(std::span<const LonLat> ring, LonLat point, double half_turn) {
  const auto in_degrees = [&](const LonLat& at) {
    return LonLat{at.lon * (180 / half_turn), at.lat * (180 / half_turn)};
  };
  std::vector<LonLat> degrees(ring.size());
  std::ranges::transform(ring, degrees.begin(), in_degrees);
  return check_part(degrees) || ring_encloses(degrees, in_degrees(point), AngleUnit::kDegrees);
}

}  // namespace

RingProbes::RingProbes(const Layer& source, const Crs& crs, Edges edges, const Projection& project) {
  for (std::size_t part = 0; part < source.part_roles.size(); ++part) {
    const std::span<const LonLat> ring = part_vertices(source, part);
    if (!is_ring(source.part_roles[part]) || ring.empty() || !is_large(ring, crs)) continue;
    const std::optional<LonLat> inner = inner_point(ring);
    if (!inner) continue;
    Probe probe{part, *inner,
                crs.half_turn == 0 || edges == Edges::kLinear ||
                    geographic_ring_encloses(ring, *inner, crs.half_turn)};
    project({&probe.mapped, 1});
    if (std::isfinite(probe.mapped.lon)) probes_.push_back(probe);
  }
}

void RingProbes::keep_sides(Layer& mapped) const {
  for (const Probe& probe : probes_) {
    const std::span<const LonLat> ring = part_vertices(mapped, probe.ring);
    if (check_part(ring) || ring_encloses(ring, probe.mapped, AngleUnit::kDegrees) == probe.is_inside)
      continue;
    if (mapped.inverted_rings.empty())
      mapped.inverted_rings = make_column<std::uint8_t>(mapped.part_roles.size(), 0);
    mapped.inverted_rings[probe.ring] = 1;
  }
}

void group_rings(const ReadJob& job, double radius_m, Layer& layer) {
  if (layer.feature_offsets.empty() || !std::ranges::all_of(layer.part_roles, is_ring)) return;
  Engine engine({.device = Device::kCpu, .threads = job.threads});
  const RingNesting nesting = nest_rings(engine, layer.polygons(), job.options.edge_error_m, radius_m);
  std::ranges::fill(layer.part_roles, PartRole::kInnerRing);
  for (std::size_t polygon = 0; polygon + 1 < nesting.polygon_offsets.size(); ++polygon)
    layer.part_roles[nesting.polygon_offsets[polygon]] = PartRole::kOuterRing;
  if (std::ranges::is_sorted(nesting.order)) return;

  BigVector<std::size_t> vertices;
  const Column<std::int64_t> offsets = make_column<std::int64_t>(layer.part_offsets.size(), 0);
  for (std::size_t part = 0; part < nesting.order.size(); ++part) {
    const auto ring = static_cast<std::size_t>(nesting.order[part]);
    for (std::size_t vertex = first_vertex(layer, ring); vertex < first_vertex(layer, ring + 1); ++vertex)
      vertices.push_back(vertex);
    offsets[part + 1] = std::ssize(vertices);
  }
  layer.part_offsets = offsets;
  layer.vertices = gather(layer.vertices, vertices);
  if (!layer.stored_vertex.empty()) layer.stored_vertex = gather(layer.stored_vertex, vertices);
  if (!layer.inverted_rings.empty()) layer.inverted_rings = gather(layer.inverted_rings, nesting.order);
  for_each_vertex_column(layer, [&](Column<double>& column) { column = gather(column, vertices); });
}

}  // namespace geoarc::io
