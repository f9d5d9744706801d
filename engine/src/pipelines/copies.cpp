#include "engine/src/pipelines/copies.h"

#include <algorithm>
#include <numeric>

#include "engine/src/pipelines/first_index.h"
#include "engine/src/pipelines/overlaps.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

using Span = StandIns::Span;

// Two copies of a shorter part cost little more than their row.
std::uint32_t least_vertices(const Executor& exec) {
  return std::min<std::uint32_t>(exec.longest_walk(), 16);
}

// Copies have runs with equal boxes, which the tree puts side by side.
struct SampleStacks {
  static constexpr std::size_t kDepth = 4;

  LinesView lines;
  TreeView tree;
  std::size_t stride;
  std::uint32_t least_vertices;

  GEOARC_INLINE std::uint64_t operator()(std::size_t sample) const {
    const auto top = static_cast<NodeId>(sample * stride);
    const NodeId bottom = top + kDepth;
    if (tree.size(top) != tree.size(bottom) || tree.runs[top].part == tree.runs[bottom].part) return 0;
    const Line line = lines.line(tree.runs[top].part);
    const Vec3<std::int32_t> shift = tree.box(top).low - tree.box(bottom).low;
    return (shift.x | shift.y | shift.z) == 0 && line.last - line.first + 1 >= least_vertices ? 1 : 0;
  }
};

bool may_have_copies(Executor& exec, const IndexedLines& side) {
  const std::size_t stride = std::min<std::size_t>(exec.longest_walk(), 256);
  const std::size_t samples =
      (std::max(side.tree.run_count(), SampleStacks::kDepth) - SampleStacks::kDepth) / stride;
  return samples != 0 &&
         exec.reduce(samples, std::uint64_t{0},
                     SampleStacks{side.layer.view(), side.tree.view(), stride, least_vertices(exec)}) != 0;
}

// Long parts are read in chunks, so that no thread reads far.
struct Chunks {
  static constexpr std::size_t kVertices = 64;

  const std::int64_t* part_offsets;
  std::uint32_t least_vertices;

  GEOARC_INLINE std::size_t vertices(std::size_t part) const {
    return part_offsets[part + 1] - part_offsets[part];
  }
  GEOARC_INLINE std::uint64_t operator()(std::size_t part) const {
    return vertices(part) < least_vertices ? 0 : ceil_div(vertices(part), kVertices);
  }
  GEOARC_INLINE std::size_t end_of(std::size_t part, std::size_t nth) const {
    return min((nth + 1) * kVertices, vertices(part));
  }
};

GEOARC_INLINE std::uint64_t mix(std::uint64_t hash, double value) {
  hash = (hash ^ same_bits<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

GEOARC_INLINE bool differ(double a, double b) {
  return same_bits<std::uint64_t>(a) != same_bits<std::uint64_t>(b);
}

Column<std::uint64_t> hash_parts(Executor& exec, const LinesView& lines, const Chunks& chunks,
                                 const Ranges& ranges) {
  const auto sum_buffer = filled(exec, ranges.items + 1, std::uint64_t{0});
  const auto hash_buffer = exec.allocate<std::uint64_t>(lines.part_count);
  std::uint64_t* const sums = sum_buffer.data();
  std::uint64_t* const hashes = hash_buffer.data();
  const std::uint64_t* const first_chunks = ranges.offsets.data();
  const RangeWalk walk(ranges);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t part, std::size_t nth, std::size_t chunk) {
          const LonLat* const vertices = lines.vertices + lines.part_offsets[part];
          for (std::size_t i = nth * Chunks::kVertices; i < chunks.end_of(part, nth); ++i)
            sums[chunk] += mix(mix(mix(i, 1), vertices[i].lon), vertices[i].lat);
        });
      },
      RangeWalk::kGrain);
  exec.exclusive_scan(sum_buffer);
  exec.for_each(
      lines.part_count, GEOARC_LAMBDA(std::size_t part) {
        hashes[part] = sums[first_chunks[part + 1]] - sums[first_chunks[part]];
      });
  return exec.download(hash_buffer);
}

// Whether each part has the bits of its model, which has as many vertices.
bool match_models(Executor& exec, const LinesView& lines, const Chunks& chunks, const Ranges& ranges,
                  const Buffer<const std::uint32_t>& model_buffer) {
  const std::uint32_t* const models = model_buffer.data();
  const RangeWalk walk(ranges);
  const auto differs = GEOARC_LAMBDA(std::size_t work_item) {
    bool found = false;
    walk.visit(work_item, [&](std::size_t part, std::size_t nth, std::size_t) {
      const LonLat* const mine = lines.vertices + lines.part_offsets[part];
      const LonLat* const model = lines.vertices + lines.part_offsets[models[part]];
      for (std::size_t i = nth * Chunks::kVertices; i < chunks.end_of(part, nth); ++i)
        found = found || differ(mine[i].lon, model[i].lon) || differ(mine[i].lat, model[i].lat);
    });
    return std::uint64_t{found ? 1U : 0U};
  };
  return exec.reduce(walk.size(), std::uint64_t{0}, differs, Plus(), RangeWalk::kGrain) == 0;
}

// A layer's sets of identical parts, on the host. A short part is a set of its own.
struct Sets {
  std::vector<std::uint32_t> members;
  std::vector<Span> spans;
  bool worth_using = false;
  bool verified = false;  // False only if two hashes collide.
};

Sets sets_of(Executor& exec, const Layer& layer) {
  const LinesView& lines = layer.view();
  const Chunks chunks{lines.part_offsets, least_vertices(exec)};
  const Chunks on_host{layer.lines().part_offsets.data(), chunks.least_vertices};
  const Ranges ranges = make_ranges(exec, lines.part_count, chunks);
  const Column<std::uint64_t> hashes = hash_parts(exec, lines, chunks, ranges);
  const auto key = [&](std::uint32_t part) { return std::pair(hashes[part], on_host.vertices(part)); };
  const auto is_long = [&](std::uint32_t part) { return on_host(part) != 0; };

  Sets sets{std::vector<std::uint32_t>(lines.part_count), {}};
  std::iota(sets.members.begin(), sets.members.end(), 0);
  std::sort(sets.members.begin(), std::partition(sets.members.begin(), sets.members.end(), is_long),
            [&](std::uint32_t p, std::uint32_t q) { return std::pair(key(p), p) < std::pair(key(q), q); });
  std::vector<std::uint32_t> models(lines.part_count);
  double arc_pairs = 0;
  for (std::uint32_t i = 0; i < lines.part_count; ++i) {
    const std::uint32_t part = sets.members[i];
    if (i == 0 || !is_long(part) || key(part) != key(sets.members[i - 1])) sets.spans.push_back({i, 0});
    models[part] = sets.members[sets.spans.back().first];
    arc_pairs += static_cast<double>(sets.spans.back().count++ * on_host.vertices(part));
  }
  sets.worth_using = arc_pairs >= lines.vertex_count;
  sets.verified = match_models(exec, lines, chunks, ranges, exec.input<std::uint32_t>(models));
  return sets;
}

struct FlippedPart {
  const Run* runs;
  std::uint64_t flip;

  GEOARC_INLINE std::uint64_t operator()(std::size_t run) const { return runs[run].part ^ flip; }
};

// A tree may hold only a range of its layer's parts.
std::pair<std::uint64_t, std::uint64_t> first_and_last_part(Executor& exec, const Tree& tree) {
  const Run* const runs = tree.view().runs;
  const auto lowest = [&](std::uint64_t flip) {
    return flip ^ first_index(exec, tree.run_count(), FlippedPart{runs, flip}, Executor::kGrain);
  };
  return {lowest(0), lowest(UINT32_MAX)};
}

StandIns stand_ins(Executor& exec, const Sets& sets, const Tree& tree, bool last) {
  const auto [first_part, last_part] = first_and_last_part(exec, tree);
  std::vector<Span> spans(sets.members.size());
  const std::uint32_t* const members = sets.members.data();
  for (const Span& set : sets.spans) {
    const auto* const begin =
        std::lower_bound(members + set.first, members + set.first + set.count, first_part);
    const auto* const end = std::upper_bound(begin, members + set.first + set.count, last_part);
    if (begin == end) continue;
    spans[last ? end[-1] : *begin] = {static_cast<std::uint32_t>(begin - members),
                                      static_cast<std::uint32_t>(end - begin)};
  }
  return {copy_to_executor<std::uint32_t>(exec, sets.members), copy_to_executor<Span>(exec, spans)};
}

Tree stand_ins_only(Executor& exec, const Tree& tree, const StandIns& one, const StandIns& other) {
  const auto kept_buffer = exec.allocate<bool>(one.spans.size());
  bool* const kept = kept_buffer.data();
  const Span* const first = one.spans.data();
  const Span* const second = other.spans.data();
  exec.for_each(
      kept_buffer.size(),
      GEOARC_LAMBDA(std::size_t part) { kept[part] = first[part].count != 0 || second[part].count != 0; });
  return tree.only_parts(exec, kept);
}

// The parts for which one contact is repeated.
struct Repeats {
  Span a, b;
  VertexIndex a_first, b_first;  // Of its own parts.
  bool within_part;

  GEOARC_INLINE std::uint64_t count() const { return std::uint64_t{a.count} * (within_part ? 1 : b.count); }
};

struct PlanRepeats {
  LayerPair layers;
  const Span *a_spans, *b_spans;
  const Contact* contacts;
  Repeats* plans;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    const std::uint32_t a = layers.a.part_of(contacts[i].a);
    const std::uint32_t b = layers.b.part_of(contacts[i].b);
    plans[i] = {a_spans[a], b_spans[b], layers.a.line(a).first, layers.b.line(b).first,
                layers.one_layer && a == b};
    return plans[i].count();
  }
};

struct RepeatContacts {
  LayerPair layers;
  Pairs wanted;
  const std::uint32_t *a_members, *b_members;
  const Contact* contacts;
  const Repeats* plans;
  const OverlapEnd* ends;
  OverlapEnd* new_ends;  // One for each item, or null.
  RangeWalk walk;
  std::size_t first_work_item;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Contact>& repeated) const {
    walk.visit(first_work_item + i, [&](std::size_t source, std::size_t nth, std::size_t item) {
      const Repeats& plan = plans[source];
      const std::uint32_t a = a_members[plan.a.first + nth % plan.a.count];
      const std::uint32_t b = plan.within_part ? a : b_members[plan.b.first + nth / plan.a.count];
      if (layers.one_layer && ((a >= b && !plan.within_part) || !is_wanted(wanted, layers.a, a, b))) return;
      const VertexIndex a_shift = layers.a.line(a).first - plan.a_first;
      Contact contact = contacts[source];
      contact.a += a_shift;
      contact.b += layers.b.line(b).first - plan.b_first;
      if (new_ends != nullptr) {
        OverlapEnd end = ends[contact.overlap];
        end.a += a_shift;
        new_ends[item] = end;
        contact.overlap = static_cast<std::uint32_t>(item);
      }
      repeated.push(contact);
    });
  }
};

}  // namespace

std::optional<Copies> Copies::find(Executor& exec, const ContactQuery& query) {
  if (!query.a_times.empty()) return std::nullopt;  // Copies need not share their times.
  // It takes copies on both sides. The smaller goes first, so that a small query pays nothing for its index.
  const IndexedLines& b = query.b ? *query.b : query.a;
  const bool a_is_smaller = query.a.tree.run_count() <= b.tree.run_count();
  if (!may_have_copies(exec, a_is_smaller ? query.a : b) ||
      !may_have_copies(exec, a_is_smaller ? b : query.a))
    return std::nullopt;

  Copies copies;
  copies.layers_ = query.layers();
  copies.wanted_ = query.options.pairs;
  const Sets of_a = sets_of(exec, query.a.layer);
  const Sets of_b = copies.layers_.one_layer ? of_a : sets_of(exec, b.layer);
  if (!of_a.verified || !of_b.verified || !(of_a.worth_using || of_b.worth_using)) return std::nullopt;
  copies.a_ = stand_ins(exec, of_a, query.a.tree, false);
  copies.b_ = stand_ins(exec, of_b, b.tree, true);
  exec.end_stage("find copies");
  return copies;
}

ContactQuery Copies::narrowed(Executor& exec, ContactQuery query) const {
  // Stand-ins in two features may have copies in one. The reverse cannot be, as they are the outermost.
  if (wanted_ == Pairs::kWithin) query.options.pairs = Pairs::kAll;
  query.a.tree = stand_ins_only(exec, query.a.tree, a_, query.b ? a_ : b_);
  if (query.b) query.b->tree = stand_ins_only(exec, query.b->tree, b_, layers_.one_layer ? a_ : b_);
  return query;
}

Buffer<OverlapEnd> Copies::repeat(Executor& worker, const Buffer<Contact>& contacts,
                                  const Buffer<OverlapEnd>& ends, const ContactSink& sink) const {
  const auto plans = worker.allocate<Repeats>(contacts.size());
  const Ranges ranges =
      make_ranges(worker, contacts.size(),
                  PlanRepeats{layers_, a_.spans.data(), b_.spans.data(), contacts.data(), plans.data()});
  auto new_ends = allocate_overlap_ends(worker, ends.empty() ? 0 : ranges.items);
  const RangeWalk walk(ranges);
  Queue<Contact> repeated;
  for (std::size_t first = 0; first < walk.size(); first += worker.batch_size()) {
    const std::size_t count = std::min(worker.batch_size(), walk.size() - first);
    repeated.make_room(worker, std::min(count * Executor::kRunOfItems, ranges.items));
    worker.emit(
        count,
        RepeatContacts{layers_, wanted_, a_.members.data(), b_.members.data(), contacts.data(), plans.data(),
                       ends.data(), ends.empty() ? nullptr : new_ends.data(), walk, first},
        repeated);
    if (repeated.size != 0) sink(worker, repeated.take_copy(worker));
  }
  return new_ends;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
