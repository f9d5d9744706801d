// A quick test passes small simple rings. The other features are copied out, and searched for contacts. Those
// that are not one ring without any go to the host, which finds their boundary.
#include "engine/src/ops/area/pipeline/boundary_layer.h"

#include "engine/src/index/pipeline/ring_sums.h"
#include "engine/src/ops/intersect/jobs.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/pipeline/check_lines.h"
#include "engine/src/runtime/pipeline/first_index.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/slice.h"
#include "kernels/area/plain_rings.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

GEOARC_INLINE bool is_closed_as_written(const LonLat& first, const LonLat& last) {
  return first.lon == last.lon && first.lat == last.lat;
}

void require_closed(Executor& exec, const LoadedLines& layer) {
  const LinesView rings = layer.view();
  const auto end_if_open = GEOARC_LAMBDA(std::size_t part)->std::uint64_t {
    if (rings.part_offsets[part + 1] == rings.part_offsets[part]) return kNoIndex;
    const Line ring = rings.line(static_cast<std::uint32_t>(part));
    return ring.is_ring() ? std::uint64_t{kNoIndex} : ring.last;
  };
  const std::uint64_t end = first_index(exec, rings.part_count, end_if_open, Executor::kGrain);
  if (end != kNoIndex) refuse_open_ring(layer.input(), layer.lines(), static_cast<std::int64_t>(end));
}

// Lists the features that have vertices, and are not one small simple ring.
struct FindDoubtful {
  LinesView rings;
  Vec3<double> reference;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<std::uint64_t>& doubtful) const {
    const LaneGroup group(group_index, rings.feature_count);
    const LonLat* firsts[kLanes];
    std::uint32_t edges[kLanes];
    unsigned with_vertices = 0;
    for (int i = 0; i < kLanes; ++i) {
      const auto feature = static_cast<std::uint32_t>(group.item(i));
      const VertexIndex first = rings.first_vertex_of(feature);
      const VertexIndex count = rings.first_vertex_of(feature + 1) - first;
      const bool is_one_ring = rings.feature_offsets == nullptr ||
                               rings.feature_offsets[feature + 1] - rings.feature_offsets[feature] == 1;
      const bool may_pass = is_one_ring && count > 3 && count <= kMostCellEdges + 1 &&
                            is_closed_as_written(rings.vertices[first], rings.vertices[first + count - 1]);
      firsts[i] = rings.vertices + (may_pass ? first : 0);
      edges[i] = may_pass ? count - 1 : 0;  // A ring without edges fails.
      with_vertices |= bits(count > 0) << i;
    }
    const unsigned passed = small_simple_rings(firsts, edges, rings.unit, reference);
    for (unsigned rest = ~passed & with_vertices & group.used(); rest != 0; rest &= rest - 1)
      doubtful.push(group.item(lowest_bit(rest)));
  }
};

// In order.
std::vector<std::int64_t> doubtful_features(Executor& exec, const LinesView& rings,
                                            const PolygonBatch& batch) {
  Queue<std::uint64_t> found;
  found.make_room(exec, rings.feature_count / 8 + 64);
  if (rings.vertex_count > 0)
    exec.emit(lane_groups(rings.feature_count), FindDoubtful{rings, ReferencePoint().vector}, found);
  const auto sorted = exec.download(sorted_packed(exec, found.take(), 0, rings.feature_count));
  std::vector<std::int64_t> features(sorted.begin(), sorted.end());
  if (batch.whole.inverted.empty()) return features;
  const Features whole(batch.whole.rings);
  for (std::int64_t feature = 0; feature < rings.feature_count; ++feature) {
    const std::int64_t part = whole.first_part(batch.first_feature + feature);
    if (part < whole.first_part(batch.first_feature + feature + 1) && batch.whole.inverted[part] != 0)
      features.push_back(feature);
  }
  std::ranges::inplace_merge(features, features.begin() + std::ssize(sorted));
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

// Plans a layer that is made of stretches of the vertices of others, which count as if they were end to end.
class LayerCopy {
 public:
  // One feature, whose parts start at these offsets from the vertex `base`.
  void add(std::span<const std::int64_t> offsets, std::int64_t base) {
    const std::int64_t first = layer.part_offsets.back();
    const std::int64_t shift = base + offsets.front() - first;
    if (shifts_.empty() || shift != shifts_.back()) {
      starts_.push_back(first);
      shifts_.push_back(shift);
    }
    for (const std::int64_t offset : offsets.subspan(1))
      layer.part_offsets.push_back(first + offset - offsets.front());
    layer.feature_offsets.push_back(std::ssize(layer.part_offsets) - 1);
  }

  std::size_t size() const { return layer.part_offsets.back(); }

  // Calls copy(a vertex of the new layer, its source) for each.
  template <class Copy>
  void run(Executor& exec, const Copy& copy) {
    if (size() > kMaxVertices) throw InputError("the rings cross themselves too often. Pass fewer at once");
    starts_.push_back(size());
    const Ranges stretches{copy_to_executor<std::uint64_t>(exec, starts_), size()};
    const auto shifts = exec.input<std::int64_t>(shifts_);
    const RangeWalk walk(stretches);
    exec.for_each(walk.size(), CopyStretches<Copy>{walk, shifts.data(), copy}, RangeWalk::kGrain);
    exec.wait();
  }

  template <class Copy>
  struct CopyStretches {
    RangeWalk walk;
    const std::int64_t* shifts;
    Copy copy;

    GEOARC_INLINE void operator()(std::size_t work_item) const {
      walk.visit(work_item, [&](std::size_t stretch, std::size_t, std::size_t vertex) {
        copy(vertex, vertex + shifts[stretch]);
      });
    }
  };

  OwnedLines layer;

 private:
  std::vector<std::uint64_t> starts_;
  std::vector<std::int64_t> shifts_;
};

std::span<const std::int64_t> part_offsets_of(const Lines& rings, std::int64_t feature) {
  const Features features(rings);
  return rings.part_offsets.first(features.first_part(feature + 1) + 1).subspan(features.first_part(feature));
}

struct CopyVertex {
  const LonLat* from;
  LonLat* to;

  GEOARC_INLINE void operator()(std::size_t vertex, std::size_t source) const { to[vertex] = from[source]; }
};

// Some features of a batch, as polygons of their own.
struct Selection {
  Selection(Executor& exec, const LinesView& view, const PolygonBatch& batch,
            std::span<const std::int64_t> features) {
    const Polygons& whole = batch.whole;
    const Features parts(whole.rings);
    LayerCopy copy;
    for (const std::int64_t feature : features) {
      const std::int64_t first = parts.first_part(batch.first_feature + feature);
      const std::int64_t end = parts.first_part(batch.first_feature + feature + 1);
      const std::int64_t shift = copy.layer.feature_offsets.back() - first;
      for (auto start = end - first > 1 ? std::ranges::upper_bound(whole.polygon_offsets, first)
                                        : whole.polygon_offsets.end();
           start != whole.polygon_offsets.end() && *start < end; ++start)
        polygon_offsets.push_back(*start + shift);
      polygon_offsets.push_back(end + shift);
      if (!whole.inverted.empty())
        inverted.insert(inverted.end(), whole.inverted.begin() + first, whole.inverted.begin() + end);
      copy.add(part_offsets_of(batch.rings, feature), 0);
    }
    copy.layer.unit = view.unit;
    copy.layer.vertices = exec.allocate<LonLat>(copy.size());
    copy.run(exec, CopyVertex{view.vertices, copy.layer.vertices.data()});
    rings = std::move(copy.layer);
  }

  Polygons polygons() const { return {rings.lines(), polygon_offsets, inverted}; }

  OwnedLines rings;
  std::vector<std::int64_t> polygon_offsets{0};
  std::vector<std::uint8_t> inverted;
};

// Lists the features with a ring that breaks a rule of BoundaryLayer.
struct FindUnfitRings {
  LinesView rings;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<std::uint32_t>& unfit) const {
    if (i < rings.part_count && rings.part_offsets[i + 1] > rings.part_offsets[i]) {
      const Line ring = rings.line(static_cast<std::uint32_t>(i));
      if (!is_closed_as_written(rings.vertices[ring.first], rings.vertices[ring.last]))
        unfit.push(rings.feature_of(static_cast<std::uint32_t>(i)));
    }
    if (i + 1 >= rings.vertex_count || !is_nearly_antipodal(position(rings.vertices[i], rings.unit),
                                                            position(rings.vertices[i + 1], rings.unit)))
      return;
    const std::uint32_t part = rings.part_of(static_cast<VertexIndex>(i));
    if (i < rings.line(part).last) unfit.push(rings.feature_of(part));
  }
};

std::vector<TangledFeature> tangled_features(Executor& exec, const LoadedLines& layer) {
  const Lines& rings = layer.lines();
  std::vector<bool> is_unfit(rings.feature_count());
  Queue<std::uint32_t> unfit;
  exec.emit(std::max(rings.vertices.size(), rings.part_count()), FindUnfitRings{layer.view()}, unfit);
  for (const std::uint32_t feature : exec.download(unfit.take())) is_unfit[feature] = true;

  Column<std::int64_t> contacts = run_intersect(exec, {rings, nullptr, {.pairs = Pairs::kWithin}}).a_vertex;
  if (contacts.memory() == Memory::kDevice) contacts = exec.download(contacts);
  const Features features(rings);
  std::vector<TangledFeature> tangled;
  const std::int64_t* contact = contacts.begin();
  for (std::int64_t feature = 0; feature < features.all().end; ++feature) {
    const std::int64_t* const first = contact;
    while (contact != contacts.end() && *contact < features.first_vertex(feature + 1)) ++contact;
    if (contact != first || is_unfit[feature] ||
        features.first_part(feature + 1) - features.first_part(feature) > 1)
      tangled.push_back({feature, contact != first});
  }
  return tangled;
}

// The side of each feature's first ring.
std::vector<FeatureSide> sides_of_rings(Executor& exec, const LoadedLines& layer, const Polygons& polygons) {
  const auto sums = exec.download(sum_rings(exec, layer, polygons, Fans::kForAreas));
  std::vector<FeatureSide> sides;
  for (std::size_t feature = 0; feature < polygons.rings.feature_count(); ++feature) {
    const RingSums& ring = sums[polygons.rings.feature_offsets[feature]];
    const double spheres =
        from_signed_fixed(ring.signed_area()).hi / kSphereArea + (ring.is_inverted ? 1 : 0);
    sides.push_back({static_cast<float>(spheres), ring.encloses_reference()});
  }
  return sides;
}

struct CopyExactVertex {
  LinesView given;
  const LonLat *new_vertices, *new_rests;
  LonLat *vertices, *rests;

  GEOARC_INLINE void operator()(std::size_t vertex, std::size_t source) const {
    if (source >= given.vertex_count) {
      vertices[vertex] = new_vertices[source - given.vertex_count];
      rests[vertex] = new_rests[source - given.vertex_count];
      return;
    }
    const Position<double> at = position(given.vertices[source], given.unit);
    vertices[vertex] = {at.lon.hi, at.lat.hi};
    rests[vertex] = {at.lon.lo, at.lat.lo};
  }
};

void replace_features(Executor& exec, std::span<const std::int64_t> features,
                      std::span<const UntangledFeature> untangled, BoundaryLayer& layer) {
  const LinesView given = layer.rings.view();
  LayerCopy copy;
  std::vector<LonLat> vertices;
  std::vector<LonLat> rests;
  for (std::int64_t feature = 0, next = 0; feature < given.feature_count; ++feature) {
    if (next == std::ssize(features) || features[next] != feature) {
      copy.add(part_offsets_of(layer.rings.lines(), feature), 0);
      continue;
    }
    const UntangledFeature& own = untangled[next++];
    copy.add(own.offsets, given.vertex_count + std::ssize(vertices));
    vertices.insert(vertices.end(), own.vertices.begin(), own.vertices.end());
    rests.insert(rests.end(), own.rests.begin(), own.rests.end());
  }
  const auto new_vertices = exec.input<LonLat>(vertices);
  const auto new_rests = exec.input<LonLat>(rests);
  copy.layer.vertices = exec.allocate<LonLat>(copy.size());
  layer.rests = exec.allocate<LonLat>(copy.size());
  copy.run(exec, CopyExactVertex{given, new_vertices.data(), new_rests.data(), copy.layer.vertices.data(),
                                 layer.rests.data()});
  layer.storage = std::make_shared<const OwnedLines>(std::move(copy.layer));
  layer.rings = LoadedLines(exec, layer.storage->lines(), layer.rings.input());
}

void set_sides(Executor& exec, std::span<const std::int64_t> features, std::span<const FeatureSide> sides,
               FeatureSide* all) {
  const auto feature_buffer = exec.input<std::int64_t>(features);
  const auto side_buffer = exec.input<FeatureSide>(sides);
  const std::int64_t* const at = feature_buffer.data();
  const FeatureSide* const values = side_buffer.data();
  exec.for_each(
      features.size(), GEOARC_LAMBDA(std::size_t i) { all[at[i]] = values[i]; });
  exec.wait();
}

}  // namespace

BoundaryLayer boundary_layer(Executor& exec, const PolygonBatch& batch) {
  BoundaryLayer layer{LoadedLines(exec, batch.rings, batch.input),
                      filled(exec, batch.rings.feature_count(), FeatureSide())};
  require_usable(exec, layer.rings);
  require_closed(exec, layer.rings);
  const std::vector<std::int64_t> doubtful = doubtful_features(exec, layer.rings.view(), batch);
  exec.end_stage("pass small rings");
  if (doubtful.empty()) return layer;

  const Selection selection(exec, layer.rings.view(), batch, doubtful);
  Polygons polygons = selection.polygons();
  const LoadedLines selected(exec, polygons.rings, batch.input);
  std::vector<FeatureSide> sides = sides_of_rings(exec, selected, polygons);
  const std::vector<TangledFeature> tangled = tangled_features(exec, selected);
  if (!tangled.empty()) {
    const Column<LonLat> on_host = exec.download(selection.rings.vertices);
    polygons.rings.vertices = on_host;
    polygons.parallel_error_rad = batch.whole.parallel_error_rad;
    const std::vector<UntangledFeature> untangled = untangle(polygons, tangled, batch.threads);
    std::vector<std::int64_t> replaced;
    for (std::size_t i = 0; i < tangled.size(); ++i) {
      sides[tangled[i].feature] = untangled[i].side;
      replaced.push_back(doubtful[tangled[i].feature]);
    }
    replace_features(exec, replaced, untangled, layer);
  }
  set_sides(exec, doubtful, sides, layer.sides.data());
  exec.end_stage("untangle rings");
  return layer;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
