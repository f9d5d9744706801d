#include "engine/src/ops/densify/jobs.h"

#include <sys/mman.h>

#include "engine/src/ops/densify/flat/map.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/batches.h"
#include "engine/src/runtime/state.h"
#include "geoarc/error.h"
#include "geoarc/memory.h"
#include "kernels/executor/cpu_threads.h"
#include "kernels/math/bisect.h"

namespace geoarc {
namespace {

std::span<const LonLat> vertices_of(const DenseParts& dense, std::size_t part) {
  return {dense.vertices.data() + dense.part_offsets[part],
          dense.vertices.data() + dense.part_offsets[part + 1]};
}

flat::Node node_of(const DenseParts& dense, std::size_t vertex) {
  return {dense.vertices[vertex], dense.source_vertex[vertex], dense.source_fraction[vertex]};
}

flat::Path nodes_of(const DenseParts& dense, std::size_t part) {
  flat::Path nodes;
  nodes.reserve(dense.part_offsets[part + 1] - dense.part_offsets[part]);
  for (std::size_t i = dense.part_offsets[part]; i < dense.part_offsets[part + 1]; ++i)
    nodes.push_back(node_of(dense, i));
  return nodes;
}

// A large array comes fresh from the system, and faulting it in by small pages takes longer than filling it.
template <class T>
void resize_in_huge_pages(std::vector<T>& values, std::size_t count) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  values.reserve(count);
  void* start = values.data();
  std::size_t bytes = count * sizeof(T);
  if (spilled_bytes() == 0 && std::align(kHugePageBytes, kHugePageBytes, start, bytes) != nullptr)
    madvise(start, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
  values.resize(count);
}

// Lists a batch's parts in order, and then copies their vertices on all threads.
class FlatParts {
 public:
  explicit FlatParts(const DenseParts& dense) : dense_(dense) {}

  std::int64_t count() const { return std::ssize(sources_); }

  void add_unchanged(std::size_t part) {
    add({nullptr, dense_.part_offsets[part]}, vertices_of(dense_, part).size());
  }
  // The paths must outlive this.
  void add(const std::vector<flat::Path>& paths) {
    for (const flat::Path& path : paths) add({path.data(), 0}, path.size());
  }

  // `first_vertex` is the batch's in the whole input.
  void move_into(Densified& result, std::int64_t first_vertex, int threads) {
    constexpr std::size_t kGrain = std::size_t{1} << 15;
    const auto size = static_cast<std::size_t>(offsets_.back());
    run_jobs(size > kGrain ? threads : 1, 3, [&](std::size_t column, int) {
      if (column == 0) resize_in_huge_pages(result.vertices, size);
      if (column == 1) resize_in_huge_pages(result.source_vertex, size);
      if (column == 2) resize_in_huge_pages(result.source_fraction, size);
    });
    run_jobs(threads, (size + kGrain - 1) / kGrain, [&](std::size_t range, int) {
      copy(range * kGrain, std::min(size, (range + 1) * kGrain), first_vertex, result);
    });
    result.part_offsets = std::move(offsets_);
  }

 private:
  struct Source {
    const flat::Node* nodes;  // Null for a part that is as it was densified.
    std::size_t first_dense;
  };

  void add(const Source& source, std::size_t vertices) {
    sources_.push_back(source);
    offsets_.push_back(offsets_.back() + static_cast<std::int64_t>(vertices));
  }

  void copy(std::size_t next, std::size_t end, std::int64_t first_vertex, Densified& result) const {
    for (std::size_t part = range_holding(offsets_.data(), sources_.size(), next); next < end; ++part) {
      const auto [nodes, first_dense] = sources_[part];
      const std::size_t part_end = std::min<std::size_t>(end, offsets_[part + 1]);
      for (std::size_t i = next - offsets_[part]; next < part_end; ++next, ++i) {
        const flat::Node node = nodes != nullptr ? nodes[i] : node_of(dense_, first_dense + i);
        result.vertices[next] = node.at;
        result.source_vertex[next] = first_vertex + node.source;
        result.source_fraction[next] = node.fraction;
      }
    }
  }

  const DenseParts& dense_;
  std::vector<Source> sources_;
  std::vector<std::int64_t> offsets_{0};
};

Densified cut_lines(const DenseParts& dense, const Slice& slice, const flat::Map& map, int threads) {
  constexpr std::size_t kVerticesPerJob = 8192;
  std::vector<std::vector<flat::Path>> pieces(
      slice.lines().part_count());  // None for a part that stays whole.
  const std::size_t jobs = std::min(pieces.size(), dense.vertices.size() / kVerticesPerJob + 1);
  run_jobs(threads, jobs, [&](std::size_t job, int) {
    for (std::size_t part = pieces.size() * job / jobs; part < pieces.size() * (job + 1) / jobs; ++part) {
      if (!flat::stays_inside(map, vertices_of(dense, part)))
        flat::cut_line(map, nodes_of(dense, part), pieces[part]);
    }
  });
  Densified result;
  result.unit = map.unit;
  FlatParts parts(dense);
  const Features features(slice.lines());
  for (std::int64_t feature = 0; feature < features.all().end; ++feature) {
    for (std::int64_t part = features.first_part(feature); part < features.first_part(feature + 1); ++part)
      pieces[part].empty() ? parts.add_unchanged(part) : parts.add(pieces[part]);
    result.feature_offsets.push_back(parts.count());
  }
  parts.move_into(result, slice.first_vertex(), threads);
  return result;
}

// A batch of polygons. `polygon_offsets` are the whole input's, in which these rings begin at `first_ring`.
struct DensePolygons {
  const DenseParts& dense;
  Features features;
  std::span<const std::int64_t> polygon_offsets;
  std::int64_t first_ring, first_vertex;

  // Calls visit(ring, whether it starts a polygon) for a feature's rings, but for empty ones.
  template <class Visit>
  void for_each_ring(std::int64_t feature, const Visit& visit) const {
    bool starts_polygon = true;
    for (std::int64_t ring = features.first_part(feature); ring < features.first_part(feature + 1); ++ring) {
      starts_polygon = starts_polygon || std::ranges::binary_search(polygon_offsets, first_ring + ring);
      if (!vertices_of(dense, ring).empty()) visit(ring, std::exchange(starts_polygon, false));
    }
  }
};

Densified cut_polygons(const DensePolygons& batch, const flat::Map& map, std::size_t max_added, int threads) {
  const DenseParts& dense = batch.dense;
  std::vector<std::optional<std::vector<flat::Polygon>>> redrawn(batch.features.all().end);
  run_jobs(threads, redrawn.size(), [&](std::size_t feature, int) {
    std::vector<flat::DenseRing> rings;
    batch.for_each_ring(static_cast<std::int64_t>(feature), [&](std::int64_t ring, bool starts_polygon) {
      rings.push_back({nodes_of(dense, ring), dense.sides[ring],
                       flat::stays_inside(map, vertices_of(dense, ring)), starts_polygon});
    });
    redrawn[feature] = flat::redraw_feature(map, std::move(rings), max_added);
  });
  Densified result;
  result.unit = map.unit;
  FlatParts rings(dense);
  for (std::int64_t feature = 0; feature < std::ssize(redrawn); ++feature) {
    if (const auto& polygons = redrawn[feature]) {
      for (const flat::Polygon& polygon : *polygons) {
        result.polygon_offsets.push_back(rings.count());
        rings.add(polygon);
      }
    } else {
      batch.for_each_ring(feature, [&](std::int64_t ring, bool starts_polygon) {
        if (starts_polygon) result.polygon_offsets.push_back(rings.count());
        rings.add_unchanged(ring);
      });
    }
    result.feature_offsets.push_back(rings.count());
  }
  result.polygon_offsets.push_back(rings.count());
  rings.move_into(result, batch.first_vertex, threads);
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
  if (polygons != nullptr) {
    require_polygons(*polygons);
    require_only_rings(*polygons);
  }
  if (!(options.tolerance_m >= 1e-10 * options.sphere.radius_m)) {
    throw UsageError("the tolerance must be at least 1e-10 of the radius, which on Earth is 0.64 mm");
  }
  BatchPlan plan{.whole = {.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()),
                           .transfer_bytes = kBytesPerVertex * lines.vertices.size(),
                           .round_trips = 5},
                 .bytes_per_weight = 3 * kBytesPerVertex};
  plan.whole.add_input(lines.vertices);
  const flat::Map map(options.sphere);
  const auto compute = [&](Batch& batch) {
    const Lines& some = batch.slice().lines();
    const std::int64_t first_part = Features(lines).first_part(batch.features().first);
    Polygons rings{some};
    if (polygons != nullptr && !polygons->inverted.empty())
      rings.inverted = polygons->inverted.subspan(first_part, some.part_count());
    const DenseParts dense = batch.run(
        [&](auto& exec) { return run_densify(exec, some, polygons != nullptr ? &rings : nullptr, options); });
    batch.hold(2 * kBytesPerVertex * dense.vertices.size());
    if (polygons == nullptr) return cut_lines(dense, batch.slice(), map, engine.threads());
    return cut_polygons({dense, some, polygons->polygon_offsets, first_part, batch.slice().first_vertex()},
                        map, options.max_added, engine.threads());
  };
  in_batches(engine, lines, plan, shares, compute,
             [&](Densified&& dense, const Slice& slice) { take(std::move(dense), slice.features()); });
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
