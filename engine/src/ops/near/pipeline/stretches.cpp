#include "engine/src/ops/near/pipeline/stretches.h"

#include "engine/src/runtime/pipeline/groups.h"
#include "kernels/copies/chunks.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// A stretch may be this many times as large as the reach, and last this many times max_dt. Smaller ones make
// more pairs for each pass, and larger ones more pairs that turn out to have none.
constexpr float kStretchFactor = 8;

// The runs of one part or feature, among all in the order of their vertices.
struct RunGroup {
  std::uint32_t first, count;

  // The highest level of a tree on which it fills a node. Two runs count as a family.
  GEOARC_INLINE int level() const {
    int level = count > 1 ? 1 : 0;
    while (count >> 3 * level >= 8) ++level;
    return level;
  }
};

struct FindGroups {
  LinesView lines;
  Stretch kind;
  const Run* runs;
  const NodeId* sorted;
  std::uint32_t run_count;
  RunGroup* groups;

  GEOARC_INLINE void operator()(std::size_t group) const {
    const std::uint32_t first = runs_before(group);
    groups[group] = {first, runs_before(group + 1) - first};
  }

 private:
  GEOARC_INLINE std::uint32_t runs_before(std::size_t group) const {
    const std::int64_t vertex = kind == Stretch::kUnbroken
                                    ? lines.part_offsets[group]
                                    : lines.first_vertex_of(static_cast<std::uint32_t>(group));
    return static_cast<std::uint32_t>(
        group_start(run_count, [&](std::size_t i) { return runs[sorted[i]].first >= vertex; }));
  }
};

// Each part's or feature's runs in the order of their vertices. They are padded to whole nodes of their
// group's level, highest levels first. So a line is at most eight nodes, and not the ends of many that it
// shares.
Buffer<NodeId> in_layer_order(Executor& exec, const IndexedLines& layer, Stretch kind) {
  const LinesView lines = layer.layer.view();
  const Run* const runs = layer.tree.view().runs;
  const auto count = static_cast<std::uint32_t>(layer.tree.run_count());
  const auto unsorted = exec.allocate<NodeId>(count);
  const auto sorted_buffer = exec.allocate<NodeId>(count);
  NodeId* const numbers = unsorted.data();
  const NodeId* const sorted = sorted_buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) { numbers[i] = static_cast<NodeId>(i); });
  exec.sort(
      std::span(&unsorted, 1),
      GEOARC_LAMBDA(NodeId node) {
        return SortKey{runs[node].first, 0};
      },
      {.major = 32, .minor = 0}, StoreAtRank<NodeId>{sorted_buffer.data()});

  const auto all_groups =
      exec.allocate<RunGroup>(kind == Stretch::kUnbroken ? lines.part_count : lines.feature_count);
  const auto by_level = exec.allocate<RunGroup>(all_groups.size());
  const RunGroup* const groups = by_level.data();
  exec.for_each(all_groups.size(), FindGroups{lines, kind, runs, sorted, count, all_groups.data()},
                kHeavyGrain);
  exec.sort(
      std::span(&all_groups, 1),
      GEOARC_LAMBDA(const RunGroup& group) {
        return SortKey{packed(15 - group.level(), group.first), 0};
      },
      {.major = 36, .minor = 0}, StoreAtRank<RunGroup>{by_level.data()});
  const Ranges places = make_ranges(
      exec, by_level.size(), GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        const std::size_t runs_per_node = std::size_t{1} << 3 * groups[i].level();
        return ceil_div(groups[i].count, runs_per_node) * runs_per_node;
      });
  auto buffer = exec.allocate<NodeId>(places.items);
  NodeId* const order = buffer.data();
  const RangeWalk walk(places);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t i, std::size_t nth, std::size_t place) {
          order[place] = nth < groups[i].count ? sorted[groups[i].first + nth] : kNoNode;
        });
      },
      RangeWalk::kGrain);
  return buffer;
}

struct VertexKey {
  std::uint64_t hash;
  VertexIndex vertex;
  std::uint32_t part;
};

// For each vertex, the last one before it in its part with the same coordinates, or kNoVertex. With `back` 1,
// the vertices before the two must be the same too, and so the arcs that end there. Only vertices where a
// feature stays in one place are looked at. Requires a tree with hulls.
Buffer<VertexIndex> earlier_twins(Executor& exec, const LinesView& lines, const Tree& in_order,
                                  VertexIndex back) {
  const TreeView tree = in_order.view();
  Queue<VertexKey> queue;
  queue.make_room(exec, std::min<std::size_t>(lines.vertex_count, 1 << 20));
  exec.emit(
      in_order.run_count(),
      GEOARC_LAMBDA(std::size_t node, const Sink<VertexKey>& keys) {
        if (tree.hull_sizes[node] == 0 || tree.hull_sizes[tree.first_inner + node / 8] == 0) return;
        const Run run = tree.runs[node];
        for (VertexIndex vertex = run.first + 1; vertex < run.first + run.vertices; ++vertex)
          keys.push(
              {add_to_hash(add_to_hash(run.part, lines.vertices[vertex - back]), lines.vertices[vertex]),
               vertex, run.part});
      },
      queue);
  const Buffer<VertexKey> unsorted = queue.take();
  const auto sorted = exec.allocate<VertexKey>(unsorted.size());
  const VertexKey* const keys = sorted.data();
  exec.sort(
      std::span(&unsorted, 1),
      GEOARC_LAMBDA(const VertexKey& key) {
        return SortKey{key.hash >> 32 << 32 | key.vertex, 0};
      },
      {.major = 64, .minor = 0}, StoreAtRank<VertexKey>{sorted.data()});
  auto buffer = filled<VertexIndex>(exec, lines.vertex_count, kNoVertex);
  VertexIndex* const twins = buffer.data();
  exec.for_each(
      sorted.size(), GEOARC_LAMBDA(std::size_t i) {
        if (i == 0 || keys[i - 1].part != keys[i].part) return;
        const LonLat* const earlier = lines.vertices + keys[i - 1].vertex;
        const LonLat* const own = lines.vertices + keys[i].vertex;
        if (is_identical(*earlier, *own) && is_identical(*(earlier - back), *(own - back)))
          twins[keys[i].vertex] = keys[i - 1].vertex;
      });
  return buffer;
}

// Fills in each node, and makes it a stretch in place of its children if it may be one.
struct DescribeNodes {
  TreeView tree;
  StretchRules rules;
  const VertexIndex *twins, *arc_twins;  // Each may be null.
  const double* times;
  const NodeId* old_nodes;
  NodeStretch* nodes;
  NodeId* of_runs;

  GEOARC_INLINE void operator()(const NodeSlot& slot) const {
    if (is_empty(tree.box(slot.node))) return;
    if (slot.is_run) {
      nodes[slot.node] = of_run(tree.runs[slot.node]);
      of_runs[old_nodes[slot.node]] = slot.node;
      return;
    }
    const NodeId first = 8 * slot.below;
    const NodeId end = first + count_bits(not_empty(tree.families[slot.below].boxes));
    NodeStretch node = nodes[first];
    bool has_stretches = stretch_at(first) == first;
    for (NodeId child = first + 1; child < end; ++child) {
      const NodeStretch& next = nodes[child];
      const bool repeats = node.repeats_from != kNoVertex && next.repeats_from != kNoVertex;
      node = {node.first,
              next.last,
              node.part,
              node.is_unbroken && next.is_unbroken && node.last == next.first,
              max(node.new_arcs, next.new_arcs),
              repeats ? min(node.repeats_from, next.repeats_from) : kNoVertex,
              min(node.repeats_since, next.repeats_since)};
      has_stretches = has_stretches && stretch_at(child) == child;
    }
    nodes[slot.node] = node;
    if (!has_stretches || !may_be_stretch(slot.node)) return;
    for (NodeId child = first; child < end; ++child) stretch_at(child) = child == first ? slot.node : kNoNode;
  }

 private:
  GEOARC_INLINE NodeStretch of_run(const Run& run) const {
    NodeStretch node{run.first, run.first + run.vertices - 1, run.part, true, new_arcs_of(run), kNoVertex,
                     HUGE_VAL};
    for (VertexIndex vertex = node.first; twins != nullptr && vertex <= node.last; ++vertex) {
      const VertexIndex twin = twins[vertex];
      if (twin == kNoVertex || (times != nullptr && times[twin] > times[vertex])) {
        node.repeats_from = kNoVertex;
        break;
      }
      node.repeats_from = min(node.repeats_from, twin);
      if (times != nullptr) node.repeats_since = min(node.repeats_since, times[twin]);
    }
    return node;
  }

  GEOARC_INLINE std::uint8_t new_arcs_of(const Run& run) const {
    unsigned arcs = arc_lanes(run);
    for (VertexIndex arc = 0; arc_twins != nullptr && arc + 1 < run.vertices; ++arc) {
      if (arc_twins[run.first + arc + 1] != kNoVertex) arcs &= ~(1U << arc);
    }
    return static_cast<std::uint8_t>(arcs);
  }

  // The entry of a node's first run.
  GEOARC_INLINE NodeId& stretch_at(NodeId node) const {
    while (!tree.is_run(node)) node = 8 * tree.children(node);
    return of_runs[old_nodes[node]];
  }

  GEOARC_INLINE bool may_be_stretch(NodeId node) const {
    return (rules.kind == Stretch::kUnbroken ? nodes[node].is_unbroken : tree.has_one_feature(node)) &&
           (tree.size(node) <= rules.size || stays_in_place(tree, node) || has_hull(tree, node)) &&
           (times == nullptr || tree.duration(node) <= kStretchFactor * rules.max_dt);
  }
};

}  // namespace

float stretch_size(Executor& exec, const NearQuery& query) {
  const TreeView tree = query.a.tree.view();
  if (tree.margins == nullptr) return kStretchFactor * query.rules(false).margin;
  // A float's bits rise with its logarithm, so their mean is about the geometric one.
  const auto bits_of = GEOARC_LAMBDA(std::size_t run) {
    return std::uint64_t{same_bits<std::uint32_t>(
        max(tree.margin(static_cast<NodeId>(run)), tree.runs[run].size / kStretchFactor))};
  };
  const std::size_t runs = query.a.tree.run_count();
  return kStretchFactor *
         same_bits<float>(static_cast<std::uint32_t>(exec.reduce(runs, std::uint64_t{0}, bits_of) / runs));
}

Stretches stretches_of(Executor& exec, const IndexedLines& layer, const double* times,
                       const StretchRules& rules) {
  const LinesView& lines = layer.layer.view();
  const Buffer<NodeId> old_nodes = in_layer_order(exec, layer, rules.kind);
  Tree tree = layer.tree.rearranged(exec, old_nodes);
  tree.add_features(exec, lines);
  tree.add_hulls(exec, lines);
  if (layer.tree.has_oriented_boxes()) tree.add_oriented_boxes(exec, lines);
  const auto twins = tree.has_hulls() ? earlier_twins(exec, lines, tree, 0) : Buffer<VertexIndex>();
  const bool skips_copies = tree.has_hulls() && times == nullptr && rules.kind == Stretch::kOfOneFeature;
  const auto arc_twins = skips_copies ? earlier_twins(exec, lines, tree, 1) : Buffer<VertexIndex>();
  const auto nodes = exec.allocate<NodeStretch>(tree.node_count());
  const auto of_runs = exec.allocate<NodeId>(layer.tree.run_count());
  tree.for_each_node(exec, DescribeNodes{tree.view(), rules, twins.data(), arc_twins.data(), times,
                                         old_nodes.data(), nodes.data(), of_runs.data()});
  const Tree outlines = layer.tree.with_bounds_of(exec, tree.view(), of_runs.data());
  exec.end_stage("find stretches");
  return {tree, nodes, {layer.layer, outlines}, of_runs};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
