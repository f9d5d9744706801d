#include "engine/src/densify.h"

#include <sys/mman.h>

#include "engine/src/arguments.h"
#include "engine/src/batches.h"
#include "engine/src/flat/map.h"
#include "engine/src/state.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

flat::Path nodes_of(const DenseParts& dense, std::size_t part) {
  flat::Path nodes;
  nodes.reserve(dense.part_offsets[part + 1] - dense.part_offsets[part]);
  for (std::size_t i = dense.part_offsets[part]; i < dense.part_offsets[part + 1]; ++i) {
    nodes.push_back({dense.vertices[i], dense.source_vertex[i], dense.source_fraction[i]});
  }
  return nodes;
}

// A large array comes fresh from the system, and faulting it in by small pages takes longer than filling it.
template <class T>
void reserve_huge_pages(std::vector<T>& values, std::size_t count) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  values.reserve(count);
  void* start = values.data();
  std::size_t bytes = count * sizeof(T);
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) != nullptr)
    madvise(start, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

Densified with_room_for(const DenseParts& dense, AngleUnit unit) {
  const std::size_t room = dense.vertices.size() + dense.vertices.size() / 16;
  Densified result;
  result.unit = unit;
  reserve_huge_pages(result.vertices, room);
  reserve_huge_pages(result.source_vertex, room);
  reserve_huge_pages(result.source_fraction, room);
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

void copy_part(const DenseParts& dense, std::size_t part, Densified& result) {
  const auto copy = [&](const auto& from, auto& to) {
    to.insert(to.end(), from.data() + dense.part_offsets[part], from.data() + dense.part_offsets[part + 1]);
  };
  copy(dense.vertices, result.vertices);
  copy(dense.source_vertex, result.source_vertex);
  copy(dense.source_fraction, result.source_fraction);
  result.part_offsets.push_back(std::ssize(result.vertices));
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

Densified cut_lines(const DenseParts& dense, const Lines& lines, const flat::Map& map) {
  Densified result = with_room_for(dense, map.unit);
  for (std::size_t feature = 0; feature < lines.feature_count(); ++feature) {
    const std::size_t end = Features(lines).first_part(feature + 1);
    for (std::size_t part = Features(lines).first_part(feature); part < end; ++part) {
      if (flat::stays_inside(map, {dense.vertices.data() + dense.part_offsets[part],
                                   dense.vertices.data() + dense.part_offsets[part + 1]})) {
        copy_part(dense, part, result);
        continue;
      }
      std::vector<flat::Path> pieces;
      flat::cut_line(map, nodes_of(dense, part), pieces);
      add_parts(pieces, result);
    }
    result.feature_offsets.push_back(std::ssize(result.part_offsets) - 1);
  }
  return result;
}

// `starts` are the whole input's polygon offsets, in which these rings begin at `first_ring`.
Densified cut_polygons(const DenseParts& dense, const Lines& rings, const flat::Map& map,
                       std::span<const std::int64_t> starts, std::int64_t first_ring) {
  Densified result = with_room_for(dense, map.unit);
  result.polygon_offsets = {0};
  for (std::size_t feature = 0; feature < rings.feature_count(); ++feature) {
    const std::size_t feature_end = Features(rings).first_part(feature + 1);
    for (std::size_t first = Features(rings).first_part(feature), end = 0; first < feature_end; first = end) {
      end =
          starts.empty()
              ? feature_end
              : *std::ranges::upper_bound(starts, first_ring + static_cast<std::int64_t>(first)) - first_ring;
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

using Take = std::function<void(Densified&&, const FeatureRange&)>;

// `polygons` is null for lines.
void densify_batches(Engine& engine, const Lines& lines, const Polygons* polygons,
                     const DensifyOptions& options, const Shares& shares, const Take& take) {
  constexpr double kSecondsPerVertex = 20e-9;
  constexpr std::size_t kBytesPerVertex = 32;
  require_offsets(lines);
  require_valid(options.sphere);
  if (polygons != nullptr && !polygons->polygon_offsets.empty()) {
    require_offsets(polygons->polygon_offsets, lines.part_count(), "polygon_offsets");
  }
  if (!(options.tolerance_m >= 1e-10 * options.sphere.radius_m)) {
    throw UsageError("the tolerance must be at least 1e-10 of the radius, which on Earth is 0.64 mm");
  }
  BatchPlan plan{.whole = {.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()),
                           .transfer_bytes = kBytesPerVertex * lines.vertices.size(),
                           .round_trips = 5},
                 .bytes_per_weight = 3 * kBytesPerVertex};
  plan.whole.add_input(lines.vertices);
  const flat::Map map(options.sphere.unit);
  const auto compute = [&](Batch& batch) {
    const Lines& some = batch.slice().lines();
    const DenseParts dense = batch.run([&](auto& exec) { return run_densify(exec, some, options); });
    batch.hold(2 * kBytesPerVertex * dense.vertices.size());
    if (polygons == nullptr) return cut_lines(dense, some, map);
    return cut_polygons(dense, some, map, polygons->polygon_offsets,
                        Features(lines).first_part(batch.features().first));
  };
  in_batches(engine, lines, plan, shares, compute, [&](Densified&& dense, const Slice& slice) {
    for (std::int64_t& vertex : dense.source_vertex) vertex += slice.first_vertex();
    take(std::move(dense), slice.features());
  });
}

Densified densify_all(Engine& engine, const Lines& lines, const Polygons* polygons,
                      const DensifyOptions& options) {
  std::optional<Densified> all;
  densify_batches(engine, lines, polygons, options, {}, [&](Densified&& batch, const FeatureRange&) {
    if (!all) return void(all = std::move(batch));
    const auto append = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
    const auto append_offsets = [](std::vector<std::int64_t>& to, const std::vector<std::int64_t>& more) {
      for (std::size_t i = 1; i < more.size(); ++i) to.push_back(to.back() + more[i] - more[i - 1]);
    };
    append(all->vertices, batch.vertices);
    append(all->source_vertex, batch.source_vertex);
    append(all->source_fraction, batch.source_fraction);
    append_offsets(all->part_offsets, batch.part_offsets);
    append_offsets(all->feature_offsets, batch.feature_offsets);
    append_offsets(all->polygon_offsets, batch.polygon_offsets);
  });
  return std::move(all).value();
}

}  // namespace

Densified densify(Engine& engine, const Lines& lines, const DensifyOptions& options) {
  return densify_all(engine, lines, nullptr, options);
}

Densified densify(Engine& engine, const Polygons& polygons, const DensifyOptions& options) {
  return densify_all(engine, polygons.rings, &polygons, options);
}

void densify(Engine& engine, const Lines& lines, const DensifyOptions& options,
             const Stream<Densified>& stream) {
  densify_batches(engine, lines, nullptr, options, stream.shares, stream.take);
}

void densify(Engine& engine, const Polygons& polygons, const DensifyOptions& options,
             const Stream<Densified>& stream) {
  densify_batches(engine, polygons.rings, &polygons, options, stream.shares, stream.take);
}

}  // namespace geoarc
