// The terms of rings of any size. Trees of edges give the crossings, and a path through each layer's ring
// starts tells which features of the other hold them.
#include "engine/src/ops/overlay/pipeline/terms.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "kernels/contact/run_filter.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Each is packed(a feature, twice a vertex of the path), plus 1 if the path enters the feature just before
// that vertex, and 0 if it leaves.
using PathEvent = std::uint64_t;

struct FindPathEvents {
  const Vec3<Dd<double>>*a_points, *b_points;
  const SignedOwner* owners;  // Of the side that is not the path.
  bool path_is_a;
  const ArcPair* pairs = nullptr;
  std::size_t count = 0;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<PathEvent>& events) const {
    const LaneGroup group(group_index, count);
    const CrossingLanes lanes =
        crossing_lanes(ExactEdge<Lanes>::gather([&](int i) { return a_points + pairs[group.item(i)].a; }),
                       ExactEdge<Lanes>::gather([&](int i) { return b_points + pairs[group.item(i)].b; }));
    unsigned rest = lanes.crosses & group.used();
    for (PathEvent* out = events.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      const ArcPair& pair = pairs[group.first + i];
      const SignedOwner owner = owners[path_is_a ? pair.b_part : pair.a_part];
      const bool enters = (owner.sign == lanes.direction(i)) == path_is_a;
      *out++ = packed(owner.feature, 2 * ((path_is_a ? pair.a : pair.b) + 1) + bits(enters));
    }
  }

  void run(Executor& worker, const Queue<ArcPair>& candidates, Queue<PathEvent>& events) const {
    worker.emit(lane_groups(candidates.size),
                FindPathEvents{a_points, b_points, owners, path_is_a, candidates.data(), candidates.size},
                events);
  }
};

// What the kernel finds in the pairs of edges that may cross.
template <class Found, class Kernel>
std::vector<Buffer<Found>> search_edges(Executor& exec, IndexedLines& a, IndexedLines& b,
                                        const Kernel& kernel) {
  const LayerPair layers{a.layer.view(), b.layer.view(), false, AngleUnit::kDegrees};
  return collect<Found>(
      exec, a, b, {},
      [&](Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& runs,
          Queue<Found>& found) {
        Queue<ArcPair> pairs;
        pairs.make_room(worker, 4 * runs.size());
        worker.emit(lane_groups(runs.size()),
                    FilterRuns{layers, a_runs, b_runs, runs.data(), runs.size(), Pairs::kAll}, pairs);
        worker.end_stage("filter");
        found.make_room(worker, pairs.size);
        kernel.run(worker, pairs, found);
      });
}

// Which features of one layer hold which ring starts of the other.
struct HeldStarts {
  Buffer<PathEvent> events;       // Sorted.
  Buffer<std::uint64_t> entries;  // For each event and one more, how many earlier ones enter a feature.
  Ranges stretches;  // For each event, the path's vertices that the feature holds until its next one.
  Buffer<std::uint32_t> at_reference;  // The features that hold the path's start.
};

// How often the event's feature holds the path after it. That is 0 or 1 but in slivers beside a followed
// parallel.
GEOARC_INLINE int winding_after(const PathEvent* events, const std::uint64_t* entries, std::size_t i) {
  const std::size_t first =
      group_start(i, [&](std::size_t other) { return high_half(events[other] ^ events[i]) == 0; });
  return static_cast<int>(2 * (entries[i + 1] - entries[first]) - (i + 1 - first));
}

HeldStarts held_starts(Executor& exec, StartPath& path, const Boundaries& holders, IndexedLines& edges,
                       bool path_is_a) {
  const BoundariesView view = holders.view();
  const std::size_t stops = path.points.size();
  require_few_enough(stops);
  std::vector<Buffer<PathEvent>> found =
      path_is_a
          ? search_edges<PathEvent>(exec, path.line, edges,
                                    FindPathEvents{path.points.data(), view.points, view.owners, true})
          : search_edges<PathEvent>(exec, edges, path.line,
                                    FindPathEvents{view.points, path.points.data(), view.owners, false});
  const FeatureSide* const sides = holders.layer().sides.data();
  Queue<PathEvent> first_events;
  Queue<std::uint32_t> at_reference;
  first_events.make_room(exec, 64);
  at_reference.make_room(exec, 64);
  exec.emit(
      view.rings.feature_count,
      GEOARC_LAMBDA(std::size_t feature, const Sink<PathEvent>& events, const Sink<std::uint32_t>& features) {
        if (!sides[feature].holds_reference) return;
        events.push(packed(static_cast<std::uint32_t>(feature), 1));
        features.push(static_cast<std::uint32_t>(feature));
      },
      first_events, at_reference);
  found.push_back(first_events.take());

  const std::size_t count = total_size(found);
  HeldStarts held{
      exec.allocate<PathEvent>(count), filled(exec, count + 1, std::uint64_t{0}), {}, at_reference.take()};
  PathEvent* const events = held.events.data();
  std::uint64_t* const entries = held.entries.data();
  const DenseKey key{static_cast<int>(std::bit_width(2 * stops))};
  exec.sort(
      std::span<const Buffer<PathEvent>>(found), key,
      {.major = key.low_bits + static_cast<int>(std::bit_width(view.rings.feature_count)), .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, PathEvent event) {
        events[rank] = event;
        entries[rank] = event & 1U;
      });
  exec.exclusive_scan(held.entries);
  held.stretches = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        if (winding_after(events, entries, i) == 0) return 0;
        const bool is_last = i + 1 == count || high_half(events[i] ^ events[i + 1]) != 0;
        return (is_last ? stops : low_half(events[i + 1]) / 2) - low_half(events[i]) / 2;
      });
  exec.end_stage("locate ring starts");
  return held;
}

Buffer<AreaTerm> ring_terms(Executor& exec, const HeldStarts& held, const IndexedBoundaries& starting,
                            bool path_is_a, const PairKeys& keys) {
  const BoundariesView view = starting.boundaries.view();
  const std::uint32_t* const rings = starting.starts->rings.data();
  const PathEvent* const events = held.events.data();
  const std::uint64_t* const entries = held.entries.data();
  auto buffer = exec.allocate<AreaTerm>(held.stretches.items);
  AreaTerm* const terms = buffer.data();
  const RangeWalk walk(held.stretches);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t event, std::size_t nth, std::size_t i) {
          const std::uint32_t ring = rings[low_half(events[event]) / 2 + nth];
          terms[i] = {0, keys.none()};
          if (ring == kNoRing) return;
          const std::uint32_t own = view.owners[ring].feature;
          const std::uint32_t holder = high_half(events[event]);
          terms[i] = {times(winding_after(events, entries, event), view.area_of_ring(ring)),
                      path_is_a ? keys.of(own, holder) : keys.of(holder, own)};
        });
      },
      RangeWalk::kGrain);
  return buffer;
}

// Two features that are the whole sphere have no other term.
Buffer<AreaTerm> reference_terms(Executor& exec, const Buffer<std::uint32_t>& of_a,
                                 const Buffer<std::uint32_t>& of_b, const PairKeys& keys) {
  const std::uint32_t* const a = of_a.data();
  const std::uint32_t* const b = of_b.data();
  const std::size_t b_count = of_b.size();
  auto buffer = exec.allocate<AreaTerm>(of_a.size() * b_count);
  AreaTerm* const terms = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t i) {
        terms[i] = {0, keys.of(a[i / b_count], b[i % b_count])};
      });
  return buffer;
}

}  // namespace

TermLists terms_of_any_rings(Executor& exec, IndexedBoundaries& a, IndexedBoundaries& b,
                             const PairKeys& keys) {
  for (IndexedBoundaries* side : {&a, &b}) {
    if (side->starts) continue;
    side->edges = {side->boundaries.layer().rings, Tree(exec, side->boundaries.layer().rings)};
    side->starts.emplace(exec, side->boundaries.view());
  }
  const HeldStarts in_b = held_starts(exec, *a.starts, b.boundaries, b.edges, true);
  const HeldStarts in_a = held_starts(exec, *b.starts, a.boundaries, a.edges, false);
  TermLists terms = search_edges<AreaTerm>(exec, a.edges, b.edges,
                                           CrossingTerms{a.boundaries.view(), b.boundaries.view(), keys});
  terms.push_back(ring_terms(exec, in_b, a, true, keys));
  terms.push_back(ring_terms(exec, in_a, b, false, keys));
  terms.push_back(reference_terms(exec, in_a.at_reference, in_b.at_reference, keys));
  return terms;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
