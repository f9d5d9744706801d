#include "engine/src/densify.h"

#include "engine/src/arguments.h"
#include "engine/src/flat/map.h"
#include "engine/src/state.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

DenseParts add_vertices(Engine& engine, const Lines& lines, const DensifyOptions& options) {
  constexpr double kSecondsPerVertex = 20e-9;
  constexpr std::size_t kResultBytesPerVertex = 28;
  require_valid(lines);
  require_valid(options.sphere);
  if (!(options.tolerance_m >= 1e-10 * options.sphere.radius_m)) {
    throw UsageError("the tolerance must be at least 1e-10 of the radius, which on Earth is 0.64 mm");
  }
  Workload workload{.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()),
                    .transfer_bytes = kResultBytesPerVertex * lines.vertices.size(),
                    .round_trips = 5};
  workload.add_input(lines.vertices);
  return engine.state().run(workload, [&](auto& exec) { return run_densify(exec, lines, options); });
}

flat::Path nodes_of(const DenseParts& dense, std::size_t part) {
  flat::Path nodes;
  nodes.reserve(dense.part_offsets[part + 1] - dense.part_offsets[part]);
  for (std::size_t i = dense.part_offsets[part]; i < dense.part_offsets[part + 1]; ++i) {
    nodes.push_back({dense.vertices[i], dense.source_vertex[i], dense.source_fraction[i]});
  }
  return nodes;
}

std::size_t first_part(const Lines& lines, std::size_t feature) {
  return lines.feature_offsets.empty() ? feature : static_cast<std::size_t>(lines.feature_offsets[feature]);
}

Densified with_room_for(const DenseParts& dense, AngleUnit unit) {
  const std::size_t room = dense.vertices.size() + dense.vertices.size() / 16;
  Densified result;
  result.unit = unit;
  result.vertices.reserve(room);
  result.source_vertex.reserve(room);
  result.source_fraction.reserve(room);
  return result;
}

void add_parts(const std::vector<flat::Path>& parts, Densified& result) {
  for (const flat::Path& part : parts) {
    for (const flat::Node& node : part) {
      result.vertices.push_back(node.at);
      result.source_vertex.push_back(node.source);
      result.source_fraction.push_back(node.fraction);
    }
    result.part_offsets.push_back(std::ssize(result.vertices));
  }
}

// Without the empty ones. An open ring is refused.
std::vector<flat::Path> rings_of(const DenseParts& dense, const Lines& given, std::size_t first,
                                 std::size_t end, AngleUnit unit) {
  std::vector<flat::Path> rings;
  for (std::size_t part = first; part < end; ++part) {
    flat::Path ring = nodes_of(dense, part);
    if (ring.empty()) continue;
    const flat::Map map(unit);
    const LonLat from = ring.front().at;
    const LonLat to = ring.back().at;
    if (from.lat != to.lat || (!map.on_pole(from) && std::remainder(to.lon - from.lon, 2 * map.east) != 0)) {
      throw CoordinateError(0, Locator(given)(ring.back().source), "the ring does not end where it starts");
    }
    rings.push_back(std::move(ring));
  }
  return rings;
}

}  // namespace

Densified densify(Engine& engine, const Lines& lines, const DensifyOptions& options) {
  const DenseParts dense = add_vertices(engine, lines, options);
  const flat::Map map(options.sphere.unit);
  Densified result = with_room_for(dense, map.unit);
  for (std::size_t feature = 0; feature < lines.feature_count(); ++feature) {
    for (std::size_t part = first_part(lines, feature); part < first_part(lines, feature + 1); ++part) {
      std::vector<flat::Path> pieces;
      flat::cut_line(map, nodes_of(dense, part), pieces);
      add_parts(pieces, result);
    }
    result.feature_offsets.push_back(std::ssize(result.part_offsets) - 1);
  }
  return result;
}

Densified densify(Engine& engine, const Polygons& polygons, const DensifyOptions& options) {
  const Lines& rings = polygons.rings;
  const std::span<const std::int64_t> starts = polygons.polygon_offsets;
  if (!starts.empty()) require_offsets(starts, rings.part_count(), "polygon_offsets");
  const DenseParts dense = add_vertices(engine, rings, options);
  const flat::Map map(options.sphere.unit);
  Densified result = with_room_for(dense, map.unit);
  result.polygon_offsets = {0};
  for (std::size_t feature = 0; feature < rings.feature_count(); ++feature) {
    const std::size_t feature_end = first_part(rings, feature + 1);
    for (std::size_t first = first_part(rings, feature), end = 0; first < feature_end; first = end) {
      end =
          starts.empty() ? feature_end : *std::ranges::upper_bound(starts, static_cast<std::int64_t>(first));
      if (end > feature_end) throw UsageError("a polygon's rings must all belong to one feature");
      for (const flat::Polygon& polygon :
           flat::cut_polygon(map, rings_of(dense, rings, first, end, map.unit))) {
        add_parts(polygon, result);
        result.polygon_offsets.push_back(std::ssize(result.part_offsets) - 1);
      }
    }
    result.feature_offsets.push_back(std::ssize(result.part_offsets) - 1);
  }
  return result;
}

}  // namespace geoarc
