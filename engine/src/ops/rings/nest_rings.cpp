// Tells holes from shells. A tree of the rings' boxes gives the few that may hold each ring, and RingRegion
// decides.
#include <map>
#include <numeric>

#include "engine/src/ops/rings/one_ring.h"
#include "engine/src/ops/rings/ring_region.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/slice.h"
#include "geoarc/error.h"
#include "geoarc/rings.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

constexpr std::size_t kNoRing = SIZE_MAX;

// Of the rings of one feature, none of them empty.
class FeatureNesting {
 public:
  FeatureNesting(std::span<const RoughRing> rings, double tolerance)
      : rings_(rings), tolerance_(tolerance), places_(rings.size()) {
    boxes_.reserve(rings.size());
    for (const RoughRing& ring : rings) boxes_.push_back(box_of_region(ring, tolerance));
    const BoxTree<3> tree(rings.size(), BoxTree<3>::Order::kScattered,
                          [&](std::size_t i) { return boxes_[i]; });
    // Rings in many boxes wait, so that the rings around them are placed first.
    std::vector<std::pair<std::size_t, std::size_t>> waiting;
    for (std::size_t ring = 0; ring < rings.size(); ++ring) {
      find_candidates(tree, ring);
      if (candidates_.size() > 2) {
        waiting.emplace_back(candidates_.size(), ring);
      } else {
        place(ring);
      }
    }
    std::ranges::sort(waiting);
    for (const auto& [count, ring] : waiting) {
      find_candidates(tree, ring);
      place(ring);
    }
  }

  // The innermost shell around a hole. For a shell, itself.
  std::size_t shell_of(std::size_t ring) const {
    if (places_[ring].depth % 2 == 0) return ring;
    std::size_t best = kNoRing;
    for (std::size_t i = places_[ring].first_holder; i < places_[ring].end_holder; ++i) {
      std::size_t shell = holders_[i];
      while (shell != kNoRing && places_[shell].depth % 2 != 0) shell = places_[shell].parent;
      if (shell == kNoRing) continue;
      if (best == kNoRing || std::pair(places_[shell].depth, best) > std::pair(places_[best].depth, shell))
        best = shell;
    }
    return best != kNoRing ? best : ring;
  }

 private:
  struct RingPlace {
    std::size_t depth = 0;                         // How many rings hold it.
    std::size_t first_holder = 0, end_holder = 0;  // In holders_: those of them that had to be asked.
    std::size_t parent = kNoRing;                  // One of them that was placed before it.
    std::size_t known_to_hold = kNoRing;           // The last ring that it was found to hold.
    bool is_placed = false;
  };

  void find_candidates(const BoxTree<3>& tree, std::size_t ring) {
    const AlignedBox<3> inner = box_of_vertices(rings_[ring]);
    candidates_.clear();
    tree.search([&](const AlignedBox<3>& box) { return box.holds(inner); },
                [&](std::size_t other) {
                  if (other != ring) candidates_.push_back(other);
                });
  }

  // What holds a ring's holder holds the ring too. So the smallest candidate is asked first, and rings within
  // rings within rings take one test each.
  void place(std::size_t ring) {
    RingPlace& own = places_[ring];
    own.first_holder = holders_.size();
    const auto size_of = [&](std::size_t other) {
      const AlignedBox<3>& box = boxes_[other];
      return (box.high[0] - box.low[0]) + (box.high[1] - box.low[1]) + (box.high[2] - box.low[2]);
    };
    while (!candidates_.empty()) {
      std::iter_swap(std::ranges::min_element(candidates_, {}, size_of), candidates_.end() - 1);
      const std::size_t other = candidates_.back();
      candidates_.pop_back();
      if (!holds(other, ring)) continue;
      // Two rings that together cover the sphere lie inside each other. Then neither is the other's hole.
      if (boxes_[ring].holds(boxes_[other]) && holds(ring, other)) continue;
      holders_.push_back(other);
      if (own.parent == kNoRing && places_[other].is_placed) own.parent = other;
      for (std::size_t around = other;
           around != kNoRing && around != ring && places_[around].known_to_hold != ring;
           around = places_[around].parent) {
        places_[around].known_to_hold = ring;
        ++own.depth;
      }
      std::erase_if(candidates_, [&](std::size_t left) { return places_[left].known_to_hold == ring; });
    }
    own.end_holder = holders_.size();
    own.is_placed = true;
  }

  bool holds(std::size_t outer, std::size_t inner) {
    constexpr std::size_t kFewVertices = 16;  // Not worth the memory of keeping their index.
    if (rings_[outer].points.size() <= kFewVertices)
      return RingRegion(rings_[outer]).holds_ring(rings_[inner], tolerance_);
    return regions_.try_emplace(outer, rings_[outer]).first->second.holds_ring(rings_[inner], tolerance_);
  }

  std::span<const RoughRing> rings_;
  double tolerance_;
  std::vector<AlignedBox<3>> boxes_;
  std::vector<RingPlace> places_;
  std::vector<std::size_t> candidates_, holders_;
  std::map<std::size_t, RingRegion> regions_;
};

// For the rings from `first` to `end` - 1, which are one feature's. An empty ring stays its own shell.
void find_shells(const Polygons& layer, std::int64_t first, std::int64_t end, double tolerance,
                 std::span<std::int64_t> shells) {
  const Lines& lines = layer.rings;
  std::vector<Vec3<double>> points;
  points.reserve(lines.part_offsets[end] - lines.part_offsets[first]);
  std::vector<RoughRing> rings;
  std::vector<std::int64_t> parts;
  rings.reserve(end - first);
  for (std::int64_t part = first; part < end; ++part) {
    const std::span<const LonLat> given = lines.vertices.subspan(
        lines.part_offsets[part], lines.part_offsets[part + 1] - lines.part_offsets[part]);
    if (given.empty()) continue;
    for (const LonLat& at : given) points.push_back(rough_vector(at.lon, at.lat, lines.unit));
    rings.push_back({given, std::span(points).last(given.size()), lines.unit,
                     !layer.inverted.empty() && layer.inverted[part] != 0});
    parts.push_back(part);
  }
  const FeatureNesting nesting(rings, tolerance);
  for (std::size_t ring = 0; ring < rings.size(); ++ring) shells[parts[ring]] = parts[nesting.shell_of(ring)];
}

// A counting sort by shell.
RingNesting in_order(std::span<const std::int64_t> shells) {
  std::vector<std::int64_t> next(shells.size());  // For each shell, first its size and then its next place.
  for (const std::int64_t shell : shells) ++next[shell];
  RingNesting nesting{std::vector<std::int64_t>(shells.size()), {0}};
  for (std::int64_t ring = 0; ring < std::ssize(shells); ++ring) {
    if (shells[ring] != ring) continue;
    const std::int64_t start = nesting.polygon_offsets.back();
    nesting.order[start] = ring;
    nesting.polygon_offsets.push_back(start + std::exchange(next[ring], start + 1));
  }
  for (std::int64_t ring = 0; ring < std::ssize(shells); ++ring) {
    if (shells[ring] != ring) nesting.order[next[shells[ring]]++] = ring;
  }
  return nesting;
}

}  // namespace

RingNesting nest_rings(Engine& engine, const Polygons& rings, double tolerance_m, double radius_m) {
  Polygons layer = rings;
  layer.polygon_offsets = {};
  require_valid(layer.rings);
  require_polygons(layer);
  require_only_rings(layer);
  require_valid(Sphere{.radius_m = radius_m});
  if (!(tolerance_m >= 0)) throw UsageError("the tolerance must be 0 or more metres");
  Column<LonLat> on_host;
  if (layer.rings.vertices.memory == Memory::kDevice)
    layer.rings.vertices = on_host = engine.copy(layer.rings.vertices, Memory::kHost);

  const Features features(layer.rings);
  std::vector<std::int64_t> with_several;
  for (std::int64_t feature = 0; feature < features.all().end; ++feature) {
    if (features.first_part(feature + 1) - features.first_part(feature) < 2) continue;
    with_several.push_back(feature);
    for (std::int64_t part = features.first_part(feature); part < features.first_part(feature + 1); ++part)
      require_usable_ring(layer.rings, part);
  }
  std::vector<std::int64_t> shells(layer.rings.part_count());
  std::iota(shells.begin(), shells.end(), 0);
  run_jobs(engine.threads(), with_several.size(), [&](std::size_t job, int) {
    find_shells(layer, features.first_part(with_several[job]), features.first_part(with_several[job] + 1),
                std::min(tolerance_m / radius_m, 1.0), shells);
  });
  return in_order(shells);
}

}  // namespace geoarc
