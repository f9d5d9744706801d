#include "engine/src/ops/intersect/pipeline/copies.h"

#include "kernels/copies/shared_path.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// The tree puts the runs along one path side by side. So the distance in it at which a run still has a copy
// of an arc is about a third of the number of copies.
struct SampleCopies {
  static constexpr std::size_t kLeastDistance = 4;

  LinesView lines;
  const double* times;
  const Run* runs;
  std::size_t run_count, stride;
  std::uint32_t least_arcs;  // Two copies of a shorter part cost little more than their row.
  Pairs wanted;

  GEOARC_INLINE std::uint64_t operator()(std::size_t sample) const {
    const std::size_t index = sample * stride;
    const Line line = lines.line(runs[index].part);
    const VertexIndex arc = runs[index].first + (runs[index].vertices - 1) / 2;
    if (line.last - line.first < least_arcs || !line.has_length(arc)) return 0;
    std::size_t distance = kLeastDistance;
    while (index + distance < run_count &&
           is_wanted(wanted, lines, runs[index].part, runs[index + distance].part) &&
           has_copy(runs[index + distance], line, arc))
      distance *= 2;
    return distance == kLeastDistance ? 0 : distance / 2;
  }

 private:
  GEOARC_INLINE bool has_copy(const Run& run, const Line& line, VertexIndex arc) const {
    for (VertexIndex other = run.first; other + 1 < run.first + run.vertices; ++other) {
      if (!is_identical(line.vertices[arc], line.vertices[other]) &&
          !is_identical(line.vertices[arc], line.vertices[other + 1]))
        continue;
      if ((times == nullptr || times[arc] == times[other]) &&
          ArcInPath::of(line, arc).is_copy_of(ArcInPath::of(lines.line(run.part), other)))
        return true;
    }
    return false;
  }
};

bool may_have_copies(Executor& exec, const IndexedLines& side, const Buffer<const double>& times,
                     Pairs wanted) {
  const std::size_t stride = exec.longest_walk() < 16 ? 1 : 255;
  const std::size_t samples = side.tree.run_count() / stride;
  const SampleCopies sample{side.layer.view(),
                            times.data(),
                            side.tree.view().runs,
                            side.tree.run_count(),
                            stride,
                            std::min<std::uint32_t>(exec.longest_walk(), 16),
                            wanted};
  return samples != 0 && exec.reduce(samples, std::uint64_t{0}, sample, Plus(), kHeavyGrain) > samples;
}

// The model of a chunk is its representative in A.
struct FindCopiedStretches {
  CopySetsView sets;
  std::size_t first_chunk;

  GEOARC_INLINE CopiedStretch stretch_of(std::size_t nth) const {
    const CopySetsView::Members in_a = sets.copies_of(0, first_chunk + nth);
    if (in_a.count == 0) return {kNoVertex, 0};
    const Chunk& model = in_a.chunks[0];
    if (model.is_read_backward == sets.chunks[first_chunk + nth].is_read_backward) return {model.first, 1};
    return {model.first + model.arcs - 1, -1};
  }

  // 1 if the chunk starts a stretch.
  GEOARC_INLINE std::uint64_t operator()(std::size_t nth) const {
    const Chunk* const chunk = sets.chunks + first_chunk + nth;
    if (nth == 0 || chunk[-1].part != chunk->part) return 1;
    const CopiedStretch last = stretch_of(nth - 1);
    const CopiedStretch own = stretch_of(nth);
    return own.way == last.way && (own.way == 0 || own.model == last.model_after(chunk[-1].arcs)) ? 0 : 1;
  }
};

struct ListCopiedStretches {
  FindCopiedStretches find;
  const std::uint64_t* stretches_before;
  VertexIndex* firsts;
  CopiedStretch* stretches;

  GEOARC_INLINE void operator()(std::size_t nth) const {
    if (stretches_before[nth + 1] == stretches_before[nth]) return;
    firsts[stretches_before[nth]] = find.sets.chunks[find.first_chunk + nth].first;
    stretches[stretches_before[nth]] = find.stretch_of(nth);
  }
};

struct KeepRepresentatives {
  CopySetsView sets;
  int side;
  const Run* runs;
  NodeId* kept;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const std::size_t last = sets.chunk_of(side, runs[i].first + max(runs[i].vertices, 2U) - 2);
    kept[i] = kNoNode;
    for (std::size_t chunk = sets.chunk_of(side, runs[i].first); chunk <= last; ++chunk) {
      if (sets.is_representative(side, chunk)) kept[i] = static_cast<NodeId>(i);
    }
  }
};

struct CopiesOfArc {
  CopySetsView::Members members;  // None if the arc only shares a run with a representative.
  VertexIndex place;              // In the contents of each.

  static GEOARC_INLINE CopiesOfArc of(const CopySetsView& sets, int side, VertexIndex arc) {
    const std::size_t chunk = sets.chunk_of(side, arc);
    if (!sets.is_representative(side, chunk)) return {{nullptr, 0}, 0};
    return {sets.copies_of(side, chunk), sets.chunks[chunk].turned(arc - sets.chunks[chunk].first)};
  }

  GEOARC_INLINE VertexIndex arc_in(const Chunk& member) const { return member.first + member.turned(place); }
};

struct Repeats {
  CopiesOfArc a, b;
};

struct PlanRepeats {
  LayerPair layers;
  CopySetsView sets;
  const ArcPair* pairs;
  Repeats* plans;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    const ArcPair pair = pairs[i];
    plans[i] = {CopiesOfArc::of(sets, 0, pair.a), CopiesOfArc::of(sets, 1, pair.b)};
    const std::uint64_t count = std::uint64_t{plans[i].a.members.count} * plans[i].b.members.count;
    // The later steps are quicker to settle a single pair.
    return count > 1 && is_inside_shared_path(layers.a.line(pair.a_part), pair.a, layers.b.line(pair.b_part),
                                              pair.b)
               ? 0
               : count;
  }
};

struct RepeatPairs {
  LayerPair layers;
  Pairs wanted;
  const Repeats* plans;
  RangeWalk walk;
  std::size_t first_work_item;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<ArcPair>& repeated) const {
    walk.visit(first_work_item + i, [&](std::size_t source, std::size_t nth, std::size_t) {
      const Repeats& plan = plans[source];
      const Chunk& a = plan.a.members.chunks[nth / plan.b.members.count];
      const Chunk& b = plan.b.members.chunks[nth % plan.b.members.count];
      const ArcPair pair{plan.a.arc_in(a), plan.b.arc_in(b), a.part, b.part};
      if (!layers.one_layer || (pair.a < pair.b && is_wanted(wanted, layers.a, a.part, b.part)))
        repeated.push(pair);
    });
  }
};

}  // namespace

std::optional<Copies> Copies::find(Executor& exec, const ContactQuery& query) {
  const LayerPair layers = query.layers();
  if (layers.a.unit != layers.b.unit ||
      std::size_t{layers.a.vertex_count} + layers.b.vertex_count >= kNoVertex)
    return std::nullopt;
  // Time grows with the square only if both sides have copies. The smaller side is sampled first, so that a
  // small query never pays for a look through a large kept index.
  const auto has_copies = [&](bool of_b) {
    return may_have_copies(exec, of_b ? *query.b : query.a, of_b ? query.b_times : query.a_times,
                           query.options.pairs);
  };
  const bool b_is_smaller = query.b && query.b->tree.run_count() < query.a.tree.run_count();
  if (!has_copies(b_is_smaller) || (query.b && !has_copies(!b_is_smaller))) return std::nullopt;
  std::optional<CopySets> sets = find_copy_sets(exec, query);
  if (!sets) return std::nullopt;

  Copies copies;
  copies.layers_ = layers;
  copies.wanted_ = query.options.pairs;
  copies.sets_ = *std::move(sets);
  const CopiedStretches of_a = copies.list_stretches(exec, 0);
  const CopiesView view{of_a, layers.one_layer ? of_a : copies.list_stretches(exec, 1)};
  copies.view_ = copy_to_executor<CopiesView>(exec, {&view, 1});
  copies.layers_.copies = copies.view_.data();
  exec.end_stage("find copies");
  return copies;
}

CopiedStretches Copies::list_stretches(Executor& exec, int side) {
  const FindCopiedStretches find{sets_.view(), sets_.first_chunk[side]};
  const Ranges ranges = make_ranges(exec, sets_.chunk_count[side], find);
  stretch_firsts_[side] = exec.allocate<VertexIndex>(ranges.items);
  stretches_[side] = exec.allocate<CopiedStretch>(ranges.items);
  exec.for_each(ranges.owners(), ListCopiedStretches{find, ranges.offsets.data(),
                                                     stretch_firsts_[side].data(), stretches_[side].data()});
  return {stretch_firsts_[side].data(), stretches_[side].data(), ranges.items};
}

IndexedLines Copies::representatives(Executor& exec, int side, IndexedLines all) const {
  const auto kept = exec.allocate<NodeId>(all.tree.run_count());
  exec.for_each(kept.size(), KeepRepresentatives{sets_.view(), side, all.tree.view().runs, kept.data()});
  all.tree = all.tree.with_bounds_of(exec, all.tree.view(), kept.data());
  return all;
}

void Copies::repeat(Executor& worker, const Buffer<ArcPair>& pairs, std::size_t batch_size,
                    const std::function<void(const Buffer<ArcPair>&)>& take) const {
  const auto plans = worker.allocate<Repeats>(pairs.size());
  const Ranges ranges =
      make_ranges(worker, pairs.size(), PlanRepeats{layers_, sets_.view(), pairs.data(), plans.data()});
  const RangeWalk walk(ranges);
  const std::size_t work_items = ceil_div(batch_size, Executor::kRunOfItems);
  Queue<ArcPair> repeated;
  for (std::size_t first = 0; first < walk.size(); first += work_items) {
    const std::size_t count = std::min(work_items, walk.size() - first);
    repeated.make_room(worker, count * Executor::kRunOfItems);
    worker.emit(count, RepeatPairs{layers_, wanted_, plans.data(), walk, first}, repeated);
    worker.end_stage("repeat for copies");
    take(slice(repeated.storage, 0, std::exchange(repeated.size, 0)));
  }
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
