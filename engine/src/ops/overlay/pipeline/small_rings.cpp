// The terms of two meshes. A small ring's box holds all that it encloses, so one walk finds every pair of
// rings that may overlap, and each pair is settled by itself.
#include "engine/src/ops/overlay/pipeline/terms.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Returns 1 unless each of a feature's rings is one run, and it holds nothing far from them.
struct CountLargeFeatures {
  BoundariesView layer;

  GEOARC_INLINE std::uint64_t operator()(std::size_t feature) const {
    constexpr std::int64_t kMostRings = 4;  // So few small ones cannot enclose half the sphere.
    const LinesView& rings = layer.rings;
    const std::int64_t first = layer.first_ring_of(feature);
    const std::int64_t end = layer.first_ring_of(feature + 1);
    bool is_large = end - first > kMostRings || layer.areas[feature].hi > 0.5;
    for (std::int64_t ring = first; ring < end && !is_large; ++ring)
      is_large = rings.part_offsets[ring + 1] - rings.part_offsets[ring] > kRunArcs + 1;
    return bits(is_large);
  }
};

// Returns 1 for a run that is only a part of its ring.
struct DescribeRings {
  BoundariesView layer;
  const Run* runs;
  std::size_t count;
  SmallRing* rings;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    const Run later = runs[min(i + 8, count - 1)];
    prefetch(layer.rings.vertices + later.first);
    prefetch(layer.rings.vertices + later.first + later.vertices - 1);
    prefetch(layer.before + later.first);
    prefetch(layer.before + later.first + later.vertices - 1);
    prefetch(layer.owners + later.part);

    const Run run = runs[i];
    Octet<double> lon;
    Octet<double> lat;
    gather_pairs(
        [&](int nth) {
          return &layer.rings.vertices[run.first + min<std::uint32_t>(nth, run.vertices - 1)].lon;
        },
        lon, lat);
    const SignedOwner owner = layer.owners[run.part];
    SmallRing ring{
        convert<std::int32_t>(rough_vector(lon, lat, layer.rings.unit) * Octet<double>(kGridPerRadius)),
        times(owner.sign, layer.before[run.first + run.vertices - 1] - layer.before[run.first]),
        run.first,
        owner.feature,
        static_cast<std::int8_t>(owner.sign),
        static_cast<std::uint8_t>(bits((lon != next_lanes(lon)) | (lat != next_lanes(lat)))),
        static_cast<std::uint8_t>(run.vertices),
        false,
        run.size};
    ring.is_convex = ring.edges != 0 && is_nearly_convex(ring);
    rings[i] = ring;
    return bits(run.vertices == 2 && run.size > 16);  // A ring of two vertices is a point.
  }
};

bool index_if_small(Executor& exec, IndexedBoundaries& side) {
  if (side.small || !side.may_be_small) return side.small.has_value();
  side.may_be_small = false;
  const BoundariesView view = side.boundaries.view();
  if (exec.reduce(view.rings.feature_count, std::uint64_t{0}, CountLargeFeatures{view}) != 0) return false;
  const LoadedLines& layer = side.boundaries.layer().rings;
  const Tree tree(exec, layer, {}, {.long_run_size = kSmallRingSize});
  const auto rings = exec.allocate<SmallRing>(tree.run_count());
  const DescribeRings describe{view, tree.empty() ? nullptr : tree.view().runs, rings.size(), rings.data()};
  if (exec.reduce(rings.size(), std::uint64_t{0}, describe, Plus(), 8 * kHeavyGrain) == 0)
    side.small = {{layer, tree}, rings};
  exec.end_stage("describe rings");
  return side.small.has_value();
}

// Whether a ray from one ring's start crosses an edge of the other ring.
struct RayTest {
  std::uint32_t starting, crossed;  // Among the runs.
  VertexIndex edge;
};

struct TestRingPairs {
  const SmallRing *a_rings, *b_rings;
  const Run *a_runs, *b_runs;
  PairKeys keys;
  const NodePair* pairs;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<ArcPair>& edges, const Sink<AreaTerm>& terms,
                                const Sink<RayTest>& from_a, const Sink<RayTest>& from_b) const {
    const NodePair pair = pairs[i];
    const SmallRing& a = a_rings[pair.a];
    const SmallRing& b = b_rings[pair.b];
    if (!keys.wants(a.feature, b.feature)) return;
    const RingPairTest test(a, b);
    std::uint64_t rest = test.edge_pairs;
    for (ArcPair* out = edges.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1) {
      const auto bit = static_cast<std::uint32_t>(lowest_bit(rest));
      *out++ = {a.first + bit % 8, b.first + bit / 8, a_runs[pair.a].part, b_runs[pair.b].part};
    }
    if (test.a_holds_start == Holding::kYes || test.b_holds_start == Holding::kYes) {
      terms.push({times(test.a_holds_start == Holding::kYes ? 1 : 0, b.area) +
                      times(test.b_holds_start == Holding::kYes ? 1 : 0, a.area),
                  keys.of(a.feature, b.feature)});
    }
    if (test.b_holds_start == Holding::kUnsure) cast_ray(pair.a, pair.b, b, from_a);
    if (test.a_holds_start == Holding::kUnsure) cast_ray(pair.b, pair.a, a, from_b);
  }

  static GEOARC_INLINE void cast_ray(NodeId starting, NodeId crossed, const SmallRing& ring,
                                     const Sink<RayTest>& tests) {
    unsigned rest = ring.edges;
    for (RayTest* out = tests.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1)
      *out++ = {starting, crossed, ring.first + lowest_bit(rest)};
  }
};

// A ray runs a quarter turn, which takes it out of the other ring. Each edge that it crosses adds the
// starting ring's area or takes it away.
struct CastRays {
  const SmallRing *starting, *crossed;
  const Vec3<Dd<double>>*starts, *edges;
  PairKeys keys;
  bool from_a;
  const RayTest* tests;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<AreaTerm>& terms) const {
    const LaneGroup group(group_index, count);
    const Vec3<Dd<Lanes>> start =
        gather_vectors<Lanes>([&](int i) { return starts + starting[tests[group.item(i)].starting].first; });
    const Vec3<double> axis = CubeAxes().x;
    Vec3<Lanes> end = cross(leading(start), {axis.x, axis.y, axis.z});
    end = end * (1.0 / norm(end));
    const ExactEdge<Lanes> ray{start, {widen(end.x), widen(end.y), widen(end.z)}};
    const auto edge = ExactEdge<Lanes>::gather([&](int i) { return edges + tests[group.item(i)].edge; });
    const CrossingLanes lanes = crossing_lanes(from_a ? ray : edge, from_a ? edge : ray);
    unsigned rest = lanes.crosses & group.used();
    for (AreaTerm* out = terms.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      const SmallRing& own = starting[tests[group.first + i].starting];
      const SmallRing& other = crossed[tests[group.first + i].crossed];
      *out++ = {times(other.sign * lanes.direction(i) * (from_a ? -1 : 1), own.area),
                from_a ? keys.of(own.feature, other.feature) : keys.of(other.feature, own.feature)};
    }
  }
};

}  // namespace

std::optional<TermLists> terms_of_small_rings(Executor& exec, IndexedBoundaries& a, IndexedBoundaries& b,
                                              const PairKeys& keys) {
  if (!index_if_small(exec, b) || !index_if_small(exec, a)) return std::nullopt;
  const CrossingTerms crossings{a.boundaries.view(), b.boundaries.view(), keys};
  const SmallRing* const a_rings = a.small->of_runs.data();
  const SmallRing* const b_rings = b.small->of_runs.data();
  const auto find = [&](Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& pairs,
                        Queue<AreaTerm>& terms) {
    Queue<ArcPair> edges;
    Queue<RayTest> from_a;
    Queue<RayTest> from_b;
    edges.make_room(worker, 3 * pairs.size());
    terms.make_room(worker, 3 * pairs.size());
    from_a.make_room(worker, 2 * pairs.size());
    from_b.make_room(worker, 2 * pairs.size());
    worker.emit(pairs.size(), TestRingPairs{a_rings, b_rings, a_runs, b_runs, keys, pairs.data()}, edges,
                terms, from_a, from_b);
    worker.end_stage("filter");
    crossings.run(worker, edges, terms);
    worker.emit(lane_groups(from_a.size),
                CastRays{a_rings, b_rings, crossings.a.points, crossings.b.points, keys, true, from_a.data(),
                         from_a.size},
                terms);
    worker.emit(lane_groups(from_b.size),
                CastRays{b_rings, a_rings, crossings.b.points, crossings.a.points, keys, false, from_b.data(),
                         from_b.size},
                terms);
  };
  return collect<AreaTerm>(exec, a.small->lines, b.small->lines, {.only_boxes = true}, find);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
