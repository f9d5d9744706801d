// Polygons against polygons: see terms.h.
#include "engine/src/ops/overlay/pipeline/terms.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct MeasureCrossings {
  BoundariesView a, b;
  PairKeys keys;
  const ArcPair* pairs;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<AreaTerm>& sink) const {
    const LaneGroup group(group_index, count);
    const auto in_a = [&](int i) { return pairs[group.item(i)].a; };
    const auto in_b = [&](int i) { return pairs[group.item(i)].b; };
    const auto of_a = ExactEdge<Lanes>::gather([&](int i) { return a.points + in_a(i); });
    const auto of_b = ExactEdge<Lanes>::gather([&](int i) { return b.points + in_b(i); });
    const CrossingLanes lanes = crossing_lanes(of_a, of_b);
    if (lanes.crosses == 0) return;
    const Vec3<Dd<Lanes>> point = common_point(of_a, of_b);
    const Dd<Lanes> difference = edge_area(of_b.start, point, b.are_parallels<Lanes>(in_b)) -
                                 edge_area(of_a.start, point, a.are_parallels<Lanes>(in_a));
    // Neighbours are often of one pair of features, and are added at once.
    AreaTerm terms[kLanes];
    unsigned size = 0;
    AreaTerm last{0, ~std::uint64_t{0}};
    for (unsigned rest = lanes.crosses & group.used(); rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      const ArcPair& pair = pairs[group.first + i];
      const SignedOwner a_owner = a.owners[pair.a_part];
      const SignedOwner b_owner = b.owners[pair.b_part];
      const std::uint64_t key = keys.of(a_owner.feature, b_owner.feature);
      const FixedArea area = b.before[pair.b] - a.before[pair.a] + to_fixed_area(lane(difference, i));
      size += bits(key != last.key);
      last = {times(a_owner.sign * b_owner.sign * lanes.direction(i), area) +
                  times(key == last.key ? 1 : 0, last.area),
              key};
      terms[kLanes == 1 ? 0 : size - 1] = last;
    }
    AreaTerm* const out = sink.claim(size);
    for (unsigned i = 0; out != nullptr && i < size; ++i) out[i] = terms[i];
  }

  // For the CPU: what the next lane group reads.
  GEOARC_INLINE void look_ahead(std::size_t group_index) const {
    for (std::size_t i = (group_index + 1) * kLanes; i < min((group_index + 2) * kLanes, count); ++i) {
      fetch_edge(a, pairs[i].a, pairs[i].a_part);
      fetch_edge(b, pairs[i].b, pairs[i].b_part);
    }
  }

  static GEOARC_INLINE void fetch_edge(const BoundariesView& layer, VertexIndex edge, std::uint32_t ring) {
    prefetch(layer.points + edge);
    prefetch(layer.points + edge + 1);
    prefetch(&layer.points[edge + 1].z.lo);
    prefetch(layer.before + edge);
    prefetch(layer.owners + ring);
  }
};

AreaTerms in_columns(Executor& exec, const TermLists& lists) {
  AreaTerms all(exec, total_size(lists));
  std::size_t first = 0;
  for (const Buffer<AreaTerm>& list : lists) {
    const AreaTerm* const terms = list.data();
    std::uint64_t* const keys = all.keys.data() + first;
    FixedArea* const areas = all.areas.data() + first;
    exec.for_each(
        list.size(), GEOARC_LAMBDA(std::size_t i) {
          keys[i] = terms[i].key;
          areas[i] = terms[i].area;
        });
    first += list.size();
  }
  return all;
}

AreaTerms terms_of(Executor& exec, IndexedBoundaries& a, IndexedBoundaries& b, const PairKeys& keys) {
  const std::optional<TermLists> of_small = terms_of_small_rings(exec, a, b, keys);
  return in_columns(exec, of_small ? *of_small : terms_of_any_rings(exec, a, b, keys));
}

}  // namespace

void CrossingTerms::run(Executor& worker, const Queue<ArcPair>& candidates, Queue<AreaTerm>& terms) const {
  worker.emit(lane_groups(candidates.size), MeasureCrossings{a, b, keys, candidates.data(), candidates.size},
              terms);
}

}  // namespace GEOARC_TARGET

template <class Exec>
KeptBoundaries run_boundaries(Exec& exec, const PolygonBatch& all) {
  const auto made = std::make_shared<IndexedBoundaries>(IndexedBoundaries{{exec, all}});
  exec.wait();
  return made;
}

template <class Exec>
Overlay run_overlay(Exec& exec, const PolygonBatch& a_batch, KeptBoundaries& kept, bool one_layer,
                    double radius_m) {
  IndexedBoundaries b = *static_cast<const IndexedBoundaries*>(kept.get());
  const std::size_t a_count = a_batch.rings.feature_count();
  const std::size_t b_count = b.boundaries.view().rings.feature_count;
  IndexedBoundaries a = one_layer && a_count == b_count ? b : IndexedBoundaries{{exec, a_batch}};
  const PairKeys keys{a_count, b_count, one_layer ? a_batch.first_feature : INT64_MIN};
  Overlay rows = rows_of(exec, terms_of(exec, a, b, keys), {a_count, a.boundaries.view().areas},
                         {b_count, b.boundaries.view().areas}, radius_m);
  kept = std::make_shared<IndexedBoundaries>(b);
  return rows;
}

template KeptBoundaries run_boundaries(Executor&, const PolygonBatch&);
template Overlay run_overlay(Executor&, const PolygonBatch&, KeptBoundaries&, bool, double);

}  // namespace geoarc
