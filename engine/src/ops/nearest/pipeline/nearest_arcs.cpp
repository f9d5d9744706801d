// Each point walks the tree for a shortlist of arcs, and exact distances decide among those. The few points
// whose lists overflow, or whose walks are cut short, go to the search of near() with the reach that they
// found.
#include "engine/src/ops/nearest/pipeline/nearest_arcs.h"

#include <cmath>
#include <numbers>

#include "engine/src/ops/near/pipeline/hits.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/pipeline/scans.h"
#include "kernels/index/curve_key.h"
#include "kernels/nearest/point_packet.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// One point's search.
struct alignas(16) QueryTask {
  LonLat at;
  std::uint32_t point;
  bool is_settled;  // Its shortlist has all that may be nearest.
  double reach;     // If not, the chord within which the rest is.
};

struct KeyedPoint {
  LonLat at;
  std::uint32_t point;
  std::uint64_t key;
};

// Along the curve, so that consecutive points visit the same nodes.
Buffer<QueryTask> tasks_for(Executor& exec, const PointsView& points) {
  constexpr int kKeyBits = 48;  // Cells of 2 m.
  const auto keys = exec.allocate<KeyedPoint>(points.count);
  auto tasks = exec.allocate<QueryTask>(points.count);
  KeyedPoint* const keyed = keys.data();
  QueryTask* const sorted = tasks.data();
  exec.for_each(
      lane_groups(points.count), GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, points.count);
        Lanes lon;
        Lanes lat;
        gather_pairs([&](int i) { return &points.coordinates[group.item(i)].lon; }, lon, lat);
        const auto grid = convert<std::int32_t>(rough_vector(lon, lat, points.unit) * double{kGridPerRadius});
        for (int i = 0; i < group.count; ++i) {
          keyed[group.item(i)] = {points.coordinates[group.item(i)],
                                  static_cast<std::uint32_t>(group.item(i)),
                                  curve_key(lane(grid, i)) >> (kCurveKeyBits - kKeyBits)};
        }
      });
  exec.sort(
      std::span(&keys, 1),
      GEOARC_LAMBDA(const KeyedPoint& item) {
        return SortKey{item.key, 0};
      },
      {.major = kKeyBits, .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const KeyedPoint& item) {
        sorted[rank] = {item.at, item.point, false, 0};
      });
  exec.end_stage("sort points");
  return tasks;
}

// What the kernels below share.
struct PointSearch {
  NearestSearch search;
  const Vec3<Dd<double>>* vectors;  // Null, or the tabulate_vectors() of B's points.
  AngleUnit unit;
  std::uint32_t first_feature;  // Of the points, or kNoFeature if there are two inputs.
  Ranks reach;                  // Of the greatest distance asked for, or a little more.
  double within_m, radius_m;
  QueryTask* tasks;
  std::size_t count;

  GEOARC_INLINE Probe probe(std::size_t i) const {
    return {search.tree, rough_vector(tasks[i].at.lon, tasks[i].at.lat, unit)};
  }
  GEOARC_INLINE bool uses_packets() const {
    return kLanes == 8 && search.has_one_point_each && search.k < PointPacket::kMostFeatures;
  }
  GEOARC_INLINE std::uint32_t own_feature(std::uint32_t point) const {
    return first_feature == kNoFeature ? kNoFeature : first_feature + point;
  }
};

// Oriented boxes shorten only long walks, as among long or parallel arcs. A sample of the points shows if
// there are any.
bool oriented_boxes_would_pay(Executor& exec, const PointSearch& query, std::size_t runs) {
  constexpr int kUsualSteps = 256;
  constexpr std::size_t kStepsPerOrientedBox = 8;  // That take as long as fitting one.
  // The fewer the points, the longer their walks must be followed to show that.
  const auto most_steps = static_cast<int>(std::max<std::size_t>(
      std::min(4 * runs * kStepsPerOrientedBox / query.count, exec.longest_walk()), 1024));
  if (query.search.has_one_point_each || query.count * most_steps < runs * kStepsPerOrientedBox) return false;
  const std::size_t stride = std::max<std::size_t>(query.count / 64, 16);
  const std::uint64_t excess = exec.reduce(
      query.count / stride, std::uint64_t{0}, GEOARC_LAMBDA(std::size_t sample) {
        const Probe probe = query.probe(sample * stride);
        double reach = probe.rank_of(query.reach);
        NearestWalk::Stack stack;
        NearestWalk walk(query.search.tree, probe, reach, most_steps, stack);
        for (NodeId run = 0; (run = walk.next_run([](NodeId, float) { return false; })) != kNoNode;)
          walk.narrow_to(
              reach =
                  min(reach, probe.ranks(query.search.lines, query.search.tree.runs[run]).least_at_most()));
        return static_cast<std::uint64_t>(max(most_steps - kUsualSteps - walk.steps_left(), 0));
      });
  return excess * stride > runs * kStepsPerOrientedBox;
}

// A walk for one feature is far shorter if it starts from a neighbour's answer. So a seed pass takes the
// first point of each block, and a thread that takes several points passes each one's answer on to the next.
struct MakeShortlists {
  static constexpr std::size_t kBlock = Executor::kRunOfItems > 16 ? Executor::kRunOfItems : 16;
  static constexpr int kMostRegisters = 128;

  PointSearch query;
  RunArc* lists;  // NearestSearch::list_size() for each task, ended by kNoNode if there is room.
  NodeId* hints;  // One for each block. Null if there is no seed pass.
  bool is_seed_pass;

  std::size_t size() const { return ceil_div(query.count, is_seed_pass ? kBlock : Executor::kRunOfItems); }

  GEOARC_INLINE void operator()(std::size_t work_item) const {
    const NearestSearch& search = query.search;
    Candidate small_list[NearestSearch::kSmallList];
    Candidate* const items =
        search.big_lists != nullptr ? search.big_lists + work_item * search.list_size() : small_list;
    const std::size_t first = work_item * (is_seed_pass ? kBlock : Executor::kRunOfItems);
    const std::size_t end = min(first + (is_seed_pass ? 1 : Executor::kRunOfItems), query.count);
    const bool is_seeded = hints != nullptr && !is_seed_pass;
    NodeId hint = is_seeded ? hints[first / kBlock] : kNoNode;
    NodeId packet_hint = kNoNode;
    for (std::size_t i = first; i < end && query.uses_packets(); i += 8)
      packet_hint = walk_as_packet(LaneGroup(i / 8, end), packet_hint);
    for (std::size_t i = first + (is_seeded && first % kBlock == 0 ? 1 : 0); i < end; ++i) {
      if (query.tasks[i].is_settled) continue;
      const NodeId nearest = walk(i, items, hint);
      if (hints != nullptr && nearest != kNoNode) hint = nearest;
    }
    if (is_seed_pass) hints[work_item] = hint;
  }

 private:
  // Returns the run that is nearest to its last point.
  GEOARC_KERNEL NodeId walk_as_packet(const LaneGroup& group, NodeId hint) const {
    constexpr int kMostSteps = 1024;
    const NearestSearch& search = query.search;
    Octet<double> lon;
    Octet<double> lat;
    gather_pairs([&](int i) { return &query.tasks[group.item(i)].at.lon; }, lon, lat);
    const std::uint32_t k = search.k + (query.first_feature != kNoFeature ? 1 : 0);
    PointPacket packet(search.tree,
                       convert<std::int32_t>(rough_vector(lon, lat, query.unit) * double{kGridPerRadius}), k,
                       query.reach.near);
    for (unsigned rest = packet.walk(hint, kMostSteps) ? packet.settled() & group.used() : 0; rest != 0;
         rest &= rest - 1) {
      const int i = lowest_bit(rest);
      QueryTask& task = query.tasks[group.item(i)];
      RunArc* arcs = lists + group.item(i) * search.list_size();
      for (std::uint32_t nth = 0; nth < k && packet.run(nth, i) != kNoNode; ++nth) {
        const NodeId run = packet.run(nth, i);
        if (search.tree.children(run) != query.own_feature(task.point)) *arcs++ = {run, 0};
      }
      *arcs = {kNoNode, 0};
      task.is_settled = true;
    }
    return packet.run(0, 7);
  }

  // Returns the nearest run that it saw.
  GEOARC_INLINE NodeId walk(std::size_t i, Candidate* items, NodeId hint) const {
    const NearestSearch& search = query.search;
    QueryTask& task = query.tasks[i];
    const Probe probe = query.probe(i);
    Shortlist list(search, items, probe.rank_of(query.reach), query.own_feature(task.point));
    if (hint != kNoNode) visit(probe, hint, list);
    const bool is_finished = fill_shortlist(
        search, probe, list, [&](NodeId node) { return node == hint; },
        [&](NodeId run) { visit(probe, run, list); });
    task.is_settled = is_finished && list.has_all_in_reach();
    task.reach = probe.chord_of(list.reach());
    RunArc* const arcs = lists + i * search.list_size();
    const std::uint32_t size = task.is_settled ? list.size() : 0;
    for (std::uint32_t nth = 0; nth < size; ++nth) arcs[nth] = list[nth].arc;
    if (size < search.list_size()) arcs[size] = {kNoNode, 0};
    return list.size() > 0 ? list[0].arc.run : kNoNode;
  }

  GEOARC_INLINE void visit(const Probe& probe, NodeId node, Shortlist& list) const {
    const NearestSearch& search = query.search;
    if (query.vectors != nullptr) {
      const Vec3<Dd<double>>& vector = query.vectors[node];
      const double rank = probe.rank_of(Vec3<double>{vector.x.hi, vector.y.hi, vector.z.hi});
      return list.add({rank - 2 * kRoughError, 4 * kRoughError, node, {node, 0}});
    }
    const Run run = search.tree.runs[node];
    const RunRanks ranks = probe.ranks(search.lines, run);
    const double reach = min(list.reach(), ranks.least_at_most());
    const std::uint32_t feature = search.tree.features != nullptr ? search.tree.first_feature(node) : 0;
    for (unsigned rest = ranks.arcs_within(search.lines, run, reach); rest != 0; rest &= rest - 1) {
      const auto arc = static_cast<std::uint32_t>(lowest_bit(rest));
      list.add(
          {ranks.of_arcs[arc] - ranks.error, static_cast<float>(2.01 * ranks.error), feature, {node, arc}});
    }
  }
};

GEOARC_INLINE Hit no_hit(std::uint32_t point) { return {point, 0, {kNoVertex, 0}, HUGE_VAL}; }

struct Decide {
  PointSearch query;
  const RunArc* lists;
  Hit* hits;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const NearestSearch& search = query.search;
    const LaneGroup group(group_index, query.count);
    const QueryTask* const tasks = query.tasks;
    const auto points = gather_positions<Lanes>([&](int i) { return &tasks[group.item(i)].at; }, query.unit);
    const Vec3<Dd<Lanes>> vectors = search.has_one_point_each ? unit_vector(points) : Vec3<Dd<Lanes>>{};
    std::uint32_t sizes[kLanes] = {};
    unsigned listed = (1U << kLanes) - 1;
    for (std::uint32_t nth = 0; nth < search.list_size(); ++nth) {
      RunArc arcs[kLanes];
      for (int i = 0; i < kLanes; ++i) {
        arcs[i] =
            (listed >> i & 1U) != 0 ? lists[group.item(i) * search.list_size() + nth] : RunArc{kNoNode, 0};
        if (arcs[i].run == kNoNode) listed &= ~(1U << i);
      }
      if (listed == 0) break;
      const auto arc_of = [&](int i) { return arcs[(listed >> i & 1U) != 0 ? i : lowest_bit(listed)]; };
      const auto ref_of = [&](int i) {
        const Run& run = search.tree.runs[arc_of(i).run];
        return ArcRef{run.first + arc_of(i).arc, run.part};
      };
      const Lanes distance_m =
          search.has_one_point_each
              ? distances_m(vectors,
                            vectors_of_runs(search.lines, search.tree.runs, query.vectors,
                                            [&](int i) { return arc_of(i).run; }),
                            query.radius_m)
              : distances_m(points, gather_ends(search.lines, ref_of), query.radius_m);
      for (unsigned rest = listed & group.used() & bits(distance_m <= query.within_m); rest != 0;
           rest &= rest - 1) {
        const int i = lowest_bit(rest);
        const ArcRef arc = ref_of(i);
        insert({tasks[group.item(i)].point, search.lines.feature_of(arc.part), arc, lane(distance_m, i)},
               sizes[i]);
      }
    }
    for (int i = 0; i < group.count; ++i) {
      const std::uint32_t point = tasks[group.item(i)].point;
      for (std::uint32_t nth = sizes[i]; nth < search.k; ++nth)
        hits[std::size_t{point} * search.k + nth] = no_hit(point);
    }
  }

 private:
  // Among its point's hits so far, of which each feature has one.
  GEOARC_INLINE void insert(const Hit& hit, std::uint32_t& size) const {
    const std::uint32_t k = query.search.k;
    Hit* const own = hits + std::size_t{hit.point} * k;
    std::uint32_t at = query.search.has_one_point_each ? size : 0;
    while (at < size && own[at].feature != hit.feature) ++at;
    if (at == size && size < k) {
      ++size;
    } else if (at = min(at, k - 1); !hit.beats(own[at])) {
      return;
    }
    for (; at > 0 && hit.beats(own[at - 1]); --at) own[at] = own[at - 1];
    own[at] = hit;
  }
};

// Nearest first. Of equals the earlier feature has the lower vertex.
struct NearestFirst {
  GEOARC_INLINE SortKey operator()(const Hit& hit) const {
    const auto distance = same_bits<std::uint64_t>(hit.distance_m);
    return {packed(hit.point, high_half(distance)), packed(low_half(distance), hit.feature)};
  }
};

void settle_the_rest(Executor& exec, const PointSearch& query, const IndexedLines& target,
                     const NearestJob& job, Hit* hits) {
  Queue<QueryTask> queue;
  queue.make_room(exec, query.count / 16);
  exec.emit(
      query.count,
      GEOARC_LAMBDA(std::size_t i, const Sink<QueryTask>& sink) {
        if (!query.tasks[i].is_settled) sink.push(query.tasks[i]);
      },
      queue);
  if (queue.size == 0) return;
  const QueryTask* const tasks = queue.data();
  const auto point_buffer = exec.allocate<LonLat>(queue.size);
  const auto reach_buffer = exec.allocate<double>(queue.size);
  LonLat* const points = point_buffer.data();
  double* const reaches = reach_buffer.data();
  exec.for_each(
      queue.size, GEOARC_LAMBDA(std::size_t i) {
        points[i] = tasks[i].at;
        reaches[i] = tasks[i].reach;
      });
  NearJob rest{Points{point_buffer, query.unit}, &job.search.searched(), job.search.options, false};
  rest.options.within_m = query.within_m;
  NearQuery near(exec, rest, NearGoal::kLeastDistances, &target);
  near.limit_reach(exec, reach_buffer);
  const Buffer<Hit> all = find_hits(exec, near);
  const Hit* const unsorted = all.data();
  const Buffer<Hit> others = kept_in_order(
      exec, all, GEOARC_LAMBDA(std::size_t i) {
        return unsorted[i].feature != query.own_feature(tasks[unsorted[i].point].point);
      });
  const auto sorted_buffer = exec.allocate<Hit>(others.size());
  const Hit* const sorted = sorted_buffer.data();
  exec.sort(std::span(&others, 1), NearestFirst(), {.major = packed_bits(queue.size), .minor = 64},
            StoreAtRank<Hit>{sorted_buffer.data()});
  exec.for_each(
      others.size(), GEOARC_LAMBDA(std::size_t i) {
        Hit hit = sorted[i];
        const std::size_t nth =
            i - group_start(i, [&](std::size_t other) { return sorted[other].point == hit.point; });
        hit.point = tasks[hit.point].point;
        if (nth < query.search.k) hits[std::size_t{hit.point} * query.search.k + nth] = hit;
      });
}

}  // namespace

NearestSearch nearest_search(Executor& exec, IndexedLines& target, const NearestJob& job,
                             std::size_t work_items, Buffer<Candidate>& big_lists) {
  const bool are_points = has_one_point_each(job.search.searched());
  if ((job.k > 1 && !are_points) || job.search.b == nullptr)
    target.tree.add_features(exec, target.layer.view());
  const auto steps = static_cast<int>(std::min<std::size_t>(exec.longest_walk() * job.k, INT32_MAX / 2));
  NearestSearch search{target.tree.view(), target.layer.view(), job.k, are_points, steps, nullptr};
  if (job.k == 1 && job.search.b != nullptr) search.tree.features = nullptr;
  if (search.list_size() > NearestSearch::kSmallList) {
    big_lists = exec.allocate<Candidate>(work_items * search.list_size());
    search.big_lists = big_lists.data();
  }
  return search;
}

Buffer<Hit> nearest_arcs(Executor& exec, const PointsView& points, std::uint32_t first_feature,
                         IndexedLines& target, const NearestJob& job, double within_m) {
  auto hit_buffer = exec.allocate<Hit>(points.count * job.k);
  Hit* const hits = hit_buffer.data();
  if (points.count == 0 || target.tree.empty()) {
    const std::uint32_t k = job.k;
    exec.for_each(
        hit_buffer.size(),
        GEOARC_LAMBDA(std::size_t i) { hits[i] = no_hit(static_cast<std::uint32_t>(i / k)); });
    return hit_buffer;
  }
  const Buffer<QueryTask> tasks = tasks_for(exec, points);
  const double radius_m = job.search.options.sphere.radius_m;
  const double half = std::min(within_m / radius_m, std::numbers::pi) / 2;
  // A shortlist keeps an arc once, however many of its pieces the walk meets.
  IndexedLines cut{target.layer, target.tree.in_pieces(exec, target.layer.view(), points.count / 4)};
  IndexedLines& walked = cut.tree.empty() ? target : cut;
  Buffer<Candidate> big_lists;
  PointSearch query{
      nearest_search(exec, walked, job, ceil_div(points.count, Executor::kRunOfItems), big_lists),
      nullptr,
      points.unit,
      job.search.b == nullptr ? first_feature : kNoFeature,
      {2 * std::sin(half) + kRoughError, -2 * std::cos(half) + kRoughError},
      within_m,
      radius_m,
      tasks.data(),
      tasks.size()};
  // A warp waits for its longest walk. Among long arcs, most of that only rules out the rest, which near()
  // does sooner. Among short arcs, a reach that is still too wide would hold thousands.
  if (Executor::kDevice == Device::kGpu && !cut.tree.empty())
    query.search.most_steps = (query.search.most_steps + 3) / 4;
  const std::size_t runs = walked.tree.run_count();
  if (!walked.tree.has_oriented_boxes() && oriented_boxes_would_pay(exec, query, runs)) {
    walked.tree.add_oriented_boxes(exec, target.layer.view());
    query.search.tree.oriented_boxes = walked.tree.view().oriented_boxes;
  }
  const bool has_table = query.search.has_one_point_each && hit_buffer.size() > runs / 8;
  const auto vectors = has_table ? tabulate_vectors(exec, target) : Buffer<Vec3<Dd<double>>>();
  query.vectors = vectors.data();

  const auto lists = exec.allocate<RunArc>(points.count * query.search.list_size());
  const bool has_hints = job.k == 1 && job.search.b != nullptr && !query.uses_packets();
  const auto hints = exec.allocate<NodeId>(has_hints ? ceil_div(points.count, MakeShortlists::kBlock) : 0);
  for (const bool is_seed_pass : {true, false}) {
    const MakeShortlists pass{query, lists.data(), has_hints ? hints.data() : nullptr, is_seed_pass};
    if (has_hints || !is_seed_pass) exec.for_each(pass.size(), pass, is_seed_pass ? 32 : 1);
  }
  exec.end_stage("walk the tree");
  exec.for_each(lane_groups(points.count), Decide{query, lists.data(), hits}, kHeavyGrain);
  settle_the_rest(exec, query, target, job, hits);
  exec.end_stage("choose arcs");
  return hit_buffer;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
