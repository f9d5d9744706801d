#include "engine/src/ops/near/pipeline/hits.h"

#include <atomic>

#include "engine/src/index/pipeline/tree_walk.h"
#include "engine/src/ops/near/pipeline/arc_search.h"
#include "engine/src/ops/near/pipeline/insides.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/pipeline/scans.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct MeasureArcPairs {
  NearView view;
  const ArcPair* pairs;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Hit>& hits) const {
    const LaneGroup group(group_index, count);
    const auto pair = [&](int i) -> const ArcPair& { return pairs[group.item(i)]; };
    const Lanes distance_m =
        distances_m(gather_positions<Lanes>([&](int i) { return view.a.vertices + pair(i).a; }, view.a.unit),
                    gather_ends(view.b,
                                [&](int i) {
                                  return ArcRef{pair(i).b, pair(i).b_part};
                                }),
                    view.sphere.radius_m);
    unsigned rest = bits(distance_m <= view.within_m) & group.used();
    for (Hit* out = hits.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      *out++ = {
          pair(i).a, view.b.feature_of(pair(i).b_part), {pair(i).b, pair(i).b_part}, lane(distance_m, i)};
    }
  }
};

// Where each feature of B is one point, its number is that of its vertex.
struct MeasurePointPairs {
  NearView view;
  const Run *a_runs, *b_runs;
  const Vec3<Dd<double>>*a_table, *b_table;
  const NodePair* pairs;
  std::size_t count;
  bool one_tree;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Hit>& hits) const {
    const LaneGroup group(group_index, count);
    NodePair own[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      own[i] = pairs[group.item(i)];
      if (one_tree && b_runs[own[i].b].first < a_runs[own[i].a].first) own[i] = {own[i].b, own[i].a};
    }
    const Lanes distance_m = distances_m(
        vectors_of_runs(view.a, a_runs, a_table, [&](int i) { return own[i].a; }),
        vectors_of_runs(view.b, b_runs, b_table, [&](int i) { return own[i].b; }), view.sphere.radius_m);
    unsigned rest = bits(distance_m <= view.within_m) & group.used();
    for (Hit* out = hits.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      const VertexIndex b = b_runs[own[i].b].first;
      *out++ = {a_runs[own[i].a].first, b, {b, b}, lane(distance_m, i)};
    }
  }
};

// The boxes of points are as good a filter as any, so their pairs are measured at once.
class PointPairs final : public RunPairSink {
 public:
  PointPairs(const NearQuery& query, Findings<Hit>& found, bool keeps_hits)
      : query_(query), view_(query.view()), found_(found), keeps_hits_(keeps_hits) {}

  void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& pairs) override {
    Queue<Hit>& hits = found_.queue(worker, pairs.size());
    const std::size_t before = hits.size;
    worker.emit(lane_groups(pairs.size()),
                MeasurePointPairs{view_, a_runs, b_runs, tables_[0].data(), tables_[1].data(), pairs.data(),
                                  pairs.size(), query_.one_tree},
                hits);
    worker.end_stage("measure");
    count_ += hits.size - before;
    if (!keeps_hits_) hits.size = 0;
  }

  // A table of vectors is made once the rows so far have taken a good part of the time that it does.
  bool wants_pause() const override { return is_table_due(0) || is_table_due(1); }
  void use_pause(Executor& exec) override {
    for (int side = 0; side < 2; ++side) {
      if (is_table_due(side)) tables_[side] = tabulate_vectors(exec, side == 0 ? query_.a : query_.b);
      if (query_.one_tree) tables_[1] = tables_[0];
    }
  }

  std::uint64_t count() const { return count_; }

 private:
  bool is_table_due(int side) const {
    return tables_[side].empty() && count_ > (side == 0 ? query_.a : query_.b).tree.run_count() / 4 + 256;
  }

  const NearQuery& query_;
  NearView view_;
  Findings<Hit>& found_;
  bool keeps_hits_;
  Buffer<Vec3<Dd<double>>> tables_[2];
  std::atomic<std::uint64_t> count_ = 0;
};

std::uint64_t find_point_pairs(Executor& exec, NearQuery& query, Findings<Hit>& found, bool keeps_hits) {
  if (query.has_nothing()) return 0;
  PointPairs pairs(query, found, keeps_hits);
  walk_trees(exec, query.one_tree ? query.b : query.a, query.b, query.rules(query.one_tree), pairs);
  return pairs.count();
}

Buffer<Hit> inside_hits(Executor& exec, const Buffer<Interval>& starts) {
  auto buffer = exec.allocate<Hit>(starts.size());
  Hit* const hits = buffer.data();
  const Interval* const intervals = starts.data();
  exec.for_each(
      starts.size(), GEOARC_LAMBDA(std::size_t i) {
        hits[i] = {intervals[i].a, intervals[i].feature, {kNoVertex, kInsidePart}, 0};
      });
  return buffer;
}

struct HitKey {
  int feature_bits;

  GEOARC_INLINE SortKey operator()(const Hit& hit) const {
    return {std::uint64_t{hit.point} << feature_bits | hit.feature, 0};
  }
};

// Returns the count before. Several threads may raise one.
GEOARC_INLINE std::uint64_t count_one(std::uint64_t& count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&count), 1);
#else
  return std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed);
#endif
}

// Puts the hits of each point in the order of their features, by counting those that come before each.
struct OrderHitsOfPoints {
  static constexpr std::uint32_t kMostHits = 48;

  const std::uint64_t* starts;
  Hit* hits;

  GEOARC_INLINE void operator()(std::size_t point) const {
    Hit* const own = hits + starts[point];
    const auto count = static_cast<std::uint32_t>(starts[point + 1] - starts[point]);
    if (count < 2) return;
    Hit unsorted[kMostHits];
    Octet<std::int32_t> keys[kMostHits / 8];
    for (std::uint32_t i = 0; i < count; ++i) unsorted[i] = own[i];
    for (std::uint32_t first = 0; first < count; first += 8) {
      keys[first / 8] = Octet<std::int32_t>::from([&](int i) {
        return first + i < count ? static_cast<std::int32_t>(own[first + i].feature) : INT32_MAX;
      });
    }
    std::uint64_t taken = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      int rank = 0;
      for (std::uint32_t first = 0; first < count; first += 8)
        rank += count_bits(bits(keys[first / 8] < static_cast<std::int32_t>(unsorted[i].feature)));
      rank += lowest_bit(~(taken >> rank));  // Hits of one feature follow each other.
      taken |= std::uint64_t{1} << rank;
      own[rank] = unsorted[i];
    }
  }
};

// A counting sort, which takes half as long as the general one since the walk finds a point's hits close
// together. False if some point has too many.
bool sort_by_counting(Executor& exec, std::size_t points, const std::vector<Buffer<Hit>>& blocks, Hit* hits) {
  const auto count_buffer = filled<std::uint64_t>(exec, points + 1, 0);
  std::uint64_t* const counts = count_buffer.data();
  std::vector<Buffer<std::uint8_t>> places;  // Of each hit among its point's.
  for (const Buffer<Hit>& found : blocks) {
    const Hit* const block = found.data();
    std::uint8_t* const place = places.emplace_back(exec.allocate<std::uint8_t>(found.size())).data();
    const auto is_one_too_many = GEOARC_LAMBDA(std::size_t i) {
      const std::uint64_t before = count_one(counts[block[i].point]);
      place[i] = static_cast<std::uint8_t>(before);
      return std::uint64_t{before >= OrderHitsOfPoints::kMostHits ? 1U : 0U};
    };
    if (exec.reduce(found.size(), std::uint64_t{0}, is_one_too_many) != 0) return false;
  }
  exec.exclusive_scan(count_buffer);
  for (std::size_t nth = 0; nth < blocks.size(); ++nth) {
    const Hit* const block = blocks[nth].data();
    const std::uint8_t* const place = places[nth].data();
    exec.for_each(
        blocks[nth].size(),
        GEOARC_LAMBDA(std::size_t i) { hits[counts[block[i].point] + place[i]] = block[i]; });
  }
  exec.for_each(points, OrderHitsOfPoints{counts, hits}, 8 * kHeavyGrain);
  return true;
}

Buffer<Hit> sorted_hits(Executor& exec, const NearView& view, const std::vector<Buffer<Hit>>& blocks) {
  auto sorted = exec.allocate<Hit>(total_size(blocks));
  const std::size_t points = view.a.vertex_count;
  const bool has_few_each =
      sorted.size() > points && sorted.size() < points * OrderHitsOfPoints::kMostHits / 2;
  if (!has_few_each || view.b.feature_count >= INT32_MAX ||
      !sort_by_counting(exec, points, blocks, sorted.data())) {
    const int feature_bits = std::bit_width(view.b.feature_count);
    exec.sort(std::span(blocks), HitKey{feature_bits},
              {.major = feature_bits + static_cast<int>(std::bit_width(points)), .minor = 0},
              StoreAtRank<Hit>{sorted.data()});
  }
  exec.end_stage("sort rows");
  return sorted;
}

}  // namespace

Buffer<Vec3<Dd<double>>> tabulate_vectors(Executor& exec, const IndexedLines& points) {
  auto buffer = exec.allocate<Vec3<Dd<double>>>(points.tree.run_count());
  Vec3<Dd<double>>* const table = buffer.data();
  const std::size_t count = buffer.size();
  const LinesView lines = points.layer.view();
  const Run* const runs = points.tree.view().runs;
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        for (int i = 0; i < kLanes; ++i)
          prefetch(lines.vertices + runs[min(group.first + 2 * kLanes + i, count - 1)].first);
        const Vec3<Dd<Lanes>> vectors =
            vectors_of_runs(lines, runs, nullptr, [&](int i) { return group.item(i); });
        for (int i = 0; i < group.count; ++i) table[group.item(i)] = lane(vectors, i);
      },
      kHeavyGrain);
  exec.end_stage("tabulate vectors");
  return buffer;
}

Buffer<Hit> find_hits(Executor& exec, NearQuery& query) {
  const NearView view = query.view();
  Findings<Hit> found(exec);
  if (has_one_point_each(query.job.searched())) {
    find_point_pairs(exec, query, found, true);
    return sorted_hits(exec, view, found.take());
  }
  find_arc_pairs(exec, query, [&](Executor& worker, const Buffer<ArcPair>& pairs, const Buffer<Interval>&) {
    worker.emit(lane_groups(pairs.size()), MeasureArcPairs{view, pairs.data(), pairs.size()},
                found.queue(worker, pairs.size()));
    worker.end_stage("measure");
  });
  std::vector<Buffer<Hit>> blocks = found.take();
  for (const Buffer<Interval>& starts : starts_inside(exec, query))
    blocks.push_back(inside_hits(exec, starts));
  return best_of_groups(exec, sorted_hits(exec, view, std::exchange(blocks, {})));
}

std::uint64_t count_hits(Executor& exec, NearQuery& query) {
  if (!has_one_point_each(query.job.searched())) return find_hits(exec, query).size();
  Findings<Hit> unkept(exec);
  return find_point_pairs(exec, query, unkept, false);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
