#include "engine/src/pipelines/hits.h"

#include <vector>

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// The least ranks seen in a few parts, which rule out most of a part's arcs under a wide tolerance.
class PartReaches {
 public:
  GEOARC_INLINE PartReaches() { GEOARC_UNROLL for (std::uint32_t& part : parts_) part = kNoVertex; }

  GEOARC_INLINE double narrow(std::uint32_t part, double reach) {
    const std::uint32_t at = part % kSize;
    reaches_[at] = parts_[at] == part ? min(reaches_[at], reach) : reach;
    parts_[at] = part;
    return reaches_[at];
  }

 private:
  static constexpr std::uint32_t kSize = 8;
  std::uint32_t parts_[kSize];
  double reaches_[kSize]{};
};

struct RunErrand {
  static constexpr int kEnoughHits = 64;

  Search search;
  const Errand* errands;
  int steps;
  bool each_feature;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Hit>& hits, const Sink<Errand>& others) const {
    const Errand errand = errands[i];
    Walk::Stack stack;
    Walk walk(search, errand, steps, stack);
    PartReaches parts;
    for (int found = 0; found < kEnoughHits;) {
      const Run* const run = walk.next_run();
      if (run == nullptr) break;
      const RunRanks ranks = walk.ranks(*run);
      if (!each_feature) walk.narrow_to(ranks.least_at_most());
      const double reach = min(walk.reach(), parts.narrow(run->part, ranks.least_at_most()));
      walk.for_arcs(*run, ranks, reach, [&](ArcRef arc, double /*rank*/) {
        hits.push({errand.point, each_feature ? search.lines.feature_of(arc.part) : 0, arc, 0});
        ++found;
      });
    }
    walk.hand_over(errand, others);
  }
};

struct KeepInReach {
  Search search;
  const LonLat* points;
  const Hit* hits;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Hit>& kept) const {
    const LaneGroup group(group_index, count);
    FootInputs inputs;
    for (int i = 0; i < kLanes; ++i) {
      inputs.set(i, points + hits[group.item(i)].point, search.lines, hits[group.item(i)].arc);
    }
    const Lanes distance_m = distances_m(search, inputs);
    for (int i = 0; i < group.count; ++i) {
      Hit hit = hits[group.item(i)];
      hit.distance_m = lane(distance_m, i);
      if (hit.distance_m <= search.within_m) kept.push(hit);
    }
  }
};

// Sorted hits in blocks, so that no thread goes through the whole of a large contest.
struct Contests {
  static constexpr std::size_t kBlock = 128;

  Hit* hits;
  std::size_t count;

  GEOARC_INLINE std::size_t end_of(std::size_t block) const { return min((block + 1) * kBlock, count); }
  GEOARC_INLINE bool starts_at(std::size_t i) const { return i == 0 || !hits[i].competes_with(hits[i - 1]); }

  // Leaves at each hit the best from there to the end of its contest or block. Counts the contests that
  // start.
  GEOARC_INLINE std::uint64_t operator()(std::size_t block) const {
    std::uint64_t starts = 0;
    for (std::size_t i = end_of(block); i-- > block * kBlock;) {
      if (starts_at(i)) {
        ++starts;
      } else if (i > block * kBlock) {
        hits[i - 1].yield_to(hits[i].arc, hits[i].distance_m);
      }
    }
    return starts;
  }

  GEOARC_INLINE void write_winners(std::size_t block, Hit* winners) const {
    for (std::size_t i = block * kBlock; i < end_of(block); ++i) {
      if (!starts_at(i)) continue;
      Hit best = hits[i];
      for (std::size_t next = end_of(block); next < count && best.competes_with(hits[next]); next += kBlock) {
        best.yield_to(hits[next].arc, hits[next].distance_m);
      }
      *winners++ = best;
    }
  }
};

Buffer<Hit> winners_of(Executor& exec, const Buffer<Hit>& hits) {
  if (hits.empty()) return {};
  const auto sorted = exec.allocate<Hit>(hits.size());
  const Contests contests{sorted.data(), sorted.size()};
  exec.sort(
      std::span(&hits, 1),
      GEOARC_LAMBDA(const Hit& hit) {
        return SortKey{std::uint64_t{hit.point} << 32 | hit.contest, 0};
      },
      {.major = 64, .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const Hit& hit) { contests.hits[rank] = hit; });
  const Ranges starts = make_ranges(exec, ceil_div(hits.size(), Contests::kBlock), contests, kHeavyGrain);
  auto winners = exec.allocate<Hit>(starts.items);
  const std::uint64_t* const offsets = starts.offsets.data();
  Hit* const first = winners.data();
  exec.for_each(
      starts.owners(),
      GEOARC_LAMBDA(std::size_t block) { contests.write_winners(block, first + offsets[block]); },
      kHeavyGrain);
  return winners;
}

// Takes up to `count` of the latest errands. Going deep first keeps few waiting.
Buffer<Errand> take_batch(std::vector<Buffer<Errand>>& waiting, std::size_t count) {
  Buffer<Errand> latest = waiting.back();
  waiting.pop_back();
  if (latest.size() <= count) return latest;
  waiting.push_back(slice(latest, count, latest.size() - count));
  return slice(latest, 0, count);
}

}  // namespace

Buffer<Hit> find_hits(Executor& exec, const Search& search, const PointsView& points,
                      const Buffer<Errand>& errands, bool each_feature) {
  const std::size_t batch_size = std::min<std::size_t>(8 * exec.batch_size() * exec.workers(), 1 << 18);
  const int steps = static_cast<int>(exec.longest_walk());
  std::vector<Buffer<Errand>> waiting{errands};
  Queue<Hit> found;
  Queue<Hit> kept;
  std::size_t settled = errands.size();
  while (!waiting.empty()) {
    const Buffer<Errand> batch = take_batch(waiting, batch_size);
    Queue<Errand> others;
    others.make_room(exec, 4 * batch.size());
    found.size = 0;
    found.make_room(exec, 4 * batch.size());
    exec.emit(batch.size(), RunErrand{search, batch.data(), steps, each_feature}, found, others);
    if (others.size != 0) waiting.push_back(others.take());

    kept.make_room(exec, found.size);
    exec.emit(lane_groups(found.size), KeepInReach{search, points.coordinates, found.data(), found.size},
              kept);
    if (kept.size > 2 * settled + batch_size && !waiting.empty()) {
      kept.storage = winners_of(exec, kept.take());
      settled = kept.size = kept.storage.size();
    }
  }
  return winners_of(exec, kept.take());
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
