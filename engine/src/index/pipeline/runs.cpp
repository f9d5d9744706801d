#include "engine/src/index/pipeline/runs.h"

#include <bit>

#include "engine/src/index/pipeline/long_arcs.h"
#include "kernels/index/curve_key.h"
#include "kernels/index/lane_runs.h"
#include "kernels/index/may_reach.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

GEOARC_INLINE int log2_of(float size) { return static_cast<int>(same_bits<std::uint32_t>(size) >> 23) - 127; }

struct RunTotals {
  std::uint64_t kept = 0, arcs_to_split = 0, sum_of_size_log2 = 0;
  VertexIndex first_refused = kNoVertex;

  GEOARC_INLINE RunTotals operator+(const RunTotals& other) const {
    return {kept + other.kept, arcs_to_split + other.arcs_to_split, sum_of_size_log2 + other.sum_of_size_log2,
            min(first_refused, other.first_refused)};
  }
};

struct BoxRuns {
  LinesView lines;
  BoxedRun* boxed;
  RunKey* keys;
  std::uint32_t first_index;
  WantedRuns wanted;
  Times times{};
  double long_duration = HUGE_VAL;  // A run is split if one of its arcs lasts longer.

  // For the runs of one lane group, which go to `at` and after.
  GEOARC_INLINE RunTotals operator()(const Run* runs, int count, std::size_t at) const {
    LaneRuns group;
    for (int i = 0; i < kLanes; ++i) group.set(i, runs[min(i, count - 1)]);
    const RoughVertex first = group.vertex(lines, 0);
    BoxOf<Lanes> bounds{first.point, first.point};
    unsigned valid = bits(in_range(first.lon, first.lat, lines.unit));
    unsigned moving = 0;
    for (std::uint32_t nth = 1; nth <= group.most_arcs && group.points != (1U << kLanes) - 1; ++nth) {
      const RoughVertex next = group.vertex(lines, nth);
      bounds = {min(bounds.low, next.point), max(bounds.high, next.point)};
      valid &= bits(in_range(next.lon, next.lat, lines.unit));
      moving |= next.differs_from(first);
    }
    // The extent bounds every chord c, and a short arc bulges by under c^2 / 4.
    const Lanes extent = manhattan_norm(bounds.high - bounds.low);
    const auto boxes = on_grid(bounds, extent * extent * 0.25);
    unsigned usual =
        valid &
        (group.points | bits((extent > 4 * kRoughError) & (extent <= wanted.long_run_size / kGridPerRadius)));
    RunTotals totals;
    // Consecutive runs lie close together, so one look serves the group.
    if (wanted.near.runs != nullptr && usual == (1U << kLanes) - 1 &&
        !may_reach(wanted.near, widened(enclose(boxes), wanted.near_margin))) {
      for (int i = 0; i < count; ++i) keys[at + i] = {0, 0, 0, 0};
      return totals;
    }
    for (int i = 0; times.values != nullptr && i < count; ++i) usual &= ~(bits(lasts_long(runs[i])) << i);
    for (int i = 0; i < count; ++i) {
      totals =
          totals + ((usual >> i & 1U) != 0 ? keep(runs[i], lane(boxes, i), at + i)
                                           : keep_if_due(runs[i], lane(boxes, i), at + i, lane(extent, i),
                                                         (valid >> i & 1U) != 0, (moving >> i & 1U) != 0));
    }
    return totals;
  }

 private:
  GEOARC_INLINE bool lasts_long(const Run& run) const {
    const Octet<double> of_run = times.of(run);
    return run.vertices > 2 && greatest(abs(next_lanes(of_run) - of_run)) > long_duration;
  }

  GEOARC_INLINE RunTotals keep(Run run, const IndexBox& box, std::size_t at) const {
    run.size = size_of(box);
    boxed[at] = {box, run.first, run.part};
    keys[at] = {curve_key(box), run.vertices, static_cast<std::uint32_t>(first_index + at), run.size};
    return {1, 0, static_cast<std::uint64_t>(log2_of(run.size)), kNoVertex};
  }

  // Leaves the run out of the tree if it is refused, is to be split, or only repeats a vertex.
  GEOARC_INLINE RunTotals keep_if_due(Run run, const IndexBox& box, std::size_t at, double extent, bool valid,
                                      bool moving) const {
    keys[at] = {0, 0, 0, 0};
    const VertexIndex refused = !valid || extent > 1.99 ? refused_in(run) : kNoVertex;
    if (refused != kNoVertex) return {0, 0, 0, refused};
    if (extent > 4 * kRoughError) {
      if (run.vertices == 2) return keep(run, box_of_arc(lines, run), at);
      boxed[at] = {box, run.first, run.part};
      keys[at].vertices = run.vertices;
      return {0, run.vertices - 1, 0, kNoVertex};
    }
    if (wanted.stays) return keep(run, box, at);
    if (is_whole_point(run)) run.vertices = 1;
    return moving || run.vertices == 1 ? keep(run, box, at) : RunTotals();
  }

  GEOARC_OUTLINE VertexIndex refused_in(const Run& run) const {
    const std::size_t at = first_refused(lines.vertices + run.first, run.vertices, lines.unit);
    return at < run.vertices ? run.first + static_cast<VertexIndex>(at) : kNoVertex;
  }

  GEOARC_INLINE bool is_whole_point(const Run& run) const {
    const Line line = lines.line(run.part);
    return run.first == line.first && line.is_point();
  }
};

struct CountRuns {
  const std::int64_t* part_offsets;

  GEOARC_INLINE std::uint64_t operator()(std::size_t part) const {
    const auto vertices = static_cast<std::size_t>(part_offsets[part + 1] - part_offsets[part]);
    return vertices <= 1 ? vertices : ceil_div(vertices - 1, kRunArcs);
  }
};

struct CutParts {
  RangeWalk walk;
  std::uint32_t first_part;
  BoxRuns box_runs;

  GEOARC_INLINE RunTotals operator()(std::size_t work_item) const {
    Run runs[Executor::kRunOfItems];
    std::size_t count = 0;
    walk.visit(work_item, [&](std::size_t owner, std::size_t nth, std::size_t) {
      const std::uint32_t part = first_part + static_cast<std::uint32_t>(owner);
      const Line line = box_runs.lines.line(part);
      const auto first = static_cast<VertexIndex>(line.first + nth * kRunArcs);
      runs[count++ % Executor::kRunOfItems] = {first, part, min(line.last - first, kRunArcs) + 1, 0};
    });
    RunTotals totals;
    for (std::size_t done = 0; done < min(count, Executor::kRunOfItems); done += kLanes) {
      const LaneGroup group(done / kLanes, count);
      totals = totals + box_runs(runs + done, group.count, work_item * Executor::kRunOfItems + done);
    }
    return totals;
  }
};

struct BoxPieces {
  RangeWalk walk;
  const std::uint64_t* offsets;
  LinesView lines;
  TreeView tree;
  BoxedRun* boxed;
  RunKey* keys;

  GEOARC_INLINE std::uint64_t operator()(std::size_t work_item) const {
    std::uint64_t sum_of_size_log2 = 0;
    walk.visit(work_item, [&](std::size_t node, std::size_t nth, std::size_t at) {
      const Run run = tree.runs[node];
      const std::uint64_t pieces = offsets[node + 1] - offsets[node];
      const IndexBox box =
          pieces == 1 ? tree.box(static_cast<NodeId>(node)) : box_of_piece(lines, run, nth, pieces);
      boxed[at] = {box, run.first, run.part};
      keys[at] = {curve_key(box), run.vertices, static_cast<std::uint32_t>(at), size_of(box)};
      sum_of_size_log2 += log2_of(keys[at].size);
    });
    return sum_of_size_log2;
  }
};

struct FindBoxed {
  const BoxedRun* pieces[2];
  std::size_t first_size;

  GEOARC_INLINE const BoxedRun& operator()(const RunKey& key) const {
    return key.index < first_size ? pieces[0][key.index] : pieces[1][key.index - first_size];
  }
};

struct PlaceRuns {
  FindBoxed find;
  std::size_t count;
  Run* runs;
  Family* families;

  GEOARC_INLINE void operator()(std::size_t rank, const RunKey& key) const {
    if (rank >= count) return;
    const BoxedRun& boxed = find(key);
    runs[rank] = key.run(boxed);
    families[rank / 8].set(static_cast<int>(rank % 8), boxed.box, key.size, boxed.first);
  }
  GEOARC_INLINE void look_ahead(const RunKey& key) const { prefetch(&find(key)); }
};

struct TimeTotals {
  double from = HUGE_VAL, until = -HUGE_VAL;
  std::int64_t sum_of_duration_log2 = 0;

  GEOARC_INLINE TimeTotals operator+(const TimeTotals& other) const {
    return {min(from, other.from), max(until, other.until),
            sum_of_duration_log2 + other.sum_of_duration_log2};
  }
};

}  // namespace

Runs::Runs(Executor& exec, const LoadedLines& layer, const Times& times, const WantedRuns& wanted)
    : lines_(layer.view()),
      feature_bits_(wanted.by_feature ? static_cast<int>(std::bit_width(lines_.feature_count)) : 0) {
  const LinesView& lines = lines_;
  const Ranges parts = make_ranges(exec, std::min(wanted.end_part, lines.part_count) - wanted.first_part,
                                   CountRuns{lines.part_offsets + wanted.first_part});
  boxed_[0] = exec.allocate<BoxedRun>(parts.items);
  keys_[0] = exec.allocate<RunKey>(parts.items);
  const double long_duration = times.values != nullptr ? long_arc_duration(exec, lines, times) : HUGE_VAL;
  const CutParts cut{RangeWalk(parts),
                     wanted.first_part,
                     {lines, boxed_[0].data(), keys_[0].data(), 0, wanted, times, long_duration}};
  const RunTotals totals = exec.reduce(cut.walk.size(), RunTotals(), cut, Plus(), RangeWalk::kGrain);
  if (totals.first_refused != kNoVertex) layer.refuse(exec, totals.first_refused);
  size_ = totals.kept;
  usual_size_log2_ = size_ != 0 ? static_cast<int>(totals.sum_of_size_log2 / size_) : log2_of(kLongRunSize);
  if (totals.arcs_to_split != 0) split_long_runs(exec, totals.arcs_to_split, wanted.stays);
  if (totals.kept < keys_[0].size() / 4 * 3) drop_unwanted_keys(exec, totals.kept);
  if (times.values != nullptr && size_ != 0) order_by_time_first(exec, times);
}

Runs::Runs(Executor& exec, const LinesView& lines, const TreeView& tree, const Ranges& pieces)
    : boxed_{exec.allocate<BoxedRun>(pieces.items)},
      keys_{exec.allocate<RunKey>(pieces.items)},
      size_(pieces.items),
      lines_(lines) {
  const BoxPieces box{RangeWalk(pieces), pieces.offsets.data(), lines, tree,
                      boxed_[0].data(),  keys_[0].data()};
  usual_size_log2_ = static_cast<int>(
      exec.reduce(box.walk.size(), std::uint64_t{0}, box, Plus(), RangeWalk::kGrain) / size_);
}

void Runs::split_long_runs(Executor& exec, std::size_t arcs, bool stays) {
  const BoxedRun* const whole = boxed_[0].data();
  const RunKey* const keys = keys_[0].data();
  Queue<Run> singles;
  singles.make_room(exec, arcs);
  exec.emit(
      keys_[0].size(),
      GEOARC_LAMBDA(std::size_t at, const Sink<Run>& sink) {
        if (keys[at].size != 0 || keys[at].vertices == 0) return;
        const Run run = keys[at].run(whole[at]);
        Run* const out = sink.claim(run.vertices - 1);
        for (std::uint32_t arc = 0; out != nullptr && arc + 1 < run.vertices; ++arc)
          out[arc] = {run.first + arc, run.part, 2, 0};
      },
      singles);
  boxed_[1] = exec.allocate<BoxedRun>(arcs);
  keys_[1] = exec.allocate<RunKey>(arcs);
  const BoxRuns box_runs{lines_,
                         boxed_[1].data(),
                         keys_[1].data(),
                         static_cast<std::uint32_t>(keys_[0].size()),
                         {.stays = stays}};
  const Run* const single = singles.data();
  const auto box_group = GEOARC_LAMBDA(std::size_t group_index) {
    const LaneGroup group(group_index, arcs);
    return box_runs(single + group.first, group.count, group.first);
  };
  size_ += exec.reduce(lane_groups(arcs), RunTotals(), box_group, Plus(), kHeavyGrain).kept;
}

// The sort would put them last, but at the full cost.
void Runs::drop_unwanted_keys(Executor& exec, std::size_t kept) {
  constexpr std::size_t kBlock = std::min<std::size_t>(Executor::kRunOfItems, 64);
  const RunKey* const keys = keys_[0].data();
  const std::size_t count = keys_[0].size();
  Queue<RunKey> wanted;
  wanted.make_room(exec, kept);
  exec.emit(
      kept == 0 ? 0 : ceil_div(count, kBlock),
      GEOARC_LAMBDA(std::size_t block, const Sink<RunKey>& sink) {
        const RunKey* const first = keys + block * kBlock;
        std::uint64_t found = 0;
        for (std::size_t i = 0; i < kBlock && block * kBlock + i < count; ++i)
          found |= std::uint64_t{first[i].size != 0 ? 1U : 0U} << i;
        if (found == 0) return;
        for (RunKey* out = sink.claim(count_bits(found)); out != nullptr && found != 0; found &= found - 1)
          *out++ = first[lowest_bit(found)];
      },
      wanted);
  keys_[0] = wanted.take();
}

// Runs of one period come together, each period in curve order. A period spans the greatest time difference
// and a usual run, so that a run need be compared only with the periods beside its own. Runs that last far
// longer sort apart, in longer periods: among brief ones they would widen the times of every node above them.
void Runs::order_by_time_first(Executor& exec, const Times& times) {
  const FindBoxed find{{boxed_[0].data(), boxed_[1].data()}, boxed_[0].size()};
  TimeTotals totals;
  for (const Buffer<RunKey>& piece : keys_) {
    const RunKey* const keys = piece.data();
    totals = totals +
             exec.reduce(
                 piece.size(), TimeTotals(), GEOARC_LAMBDA(std::size_t at) {
                   if (keys[at].size == 0) return TimeTotals();
                   const Octet<double> of_run = times.of(keys[at].run(find(keys[at])));
                   const double duration = min(max(greatest(of_run) - least(of_run), times.max_dt), 1e30);
                   return TimeTotals{least(of_run), greatest(of_run), log2_of(static_cast<float>(duration))};
                 });
  }
  constexpr double kMostPeriods = 1 << 24;
  constexpr int kClassBits = 4;
  const double span = totals.until - totals.from;
  const int usual_log2 = static_cast<int>(totals.sum_of_duration_log2 / static_cast<std::int64_t>(size_));
  const double usual = std::ldexp(4.0, usual_log2);
  if (!(span > usual) || std::isinf(span)) return;
  const double period = std::max(usual, span / kMostPeriods);
  const int time_bits = kClassBits + std::bit_width(static_cast<std::uint64_t>(span / period));
  const double start = totals.from;
  for (const Buffer<RunKey>& piece : keys_) {
    RunKey* const keys = piece.data();
    exec.for_each(
        piece.size(), GEOARC_LAMBDA(std::size_t at) {
          if (keys[at].size == 0) return;
          const Octet<double> of_run = times.of(keys[at].run(find(keys[at])));
          // Class 0 lasts under two periods, and each further class four times as long as the one before.
          const int periods_log2 = log2_of(static_cast<float>((greatest(of_run) - least(of_run)) / period));
          const auto duration_class = static_cast<std::uint64_t>(max(periods_log2 + 1, 0) / 2);
          const auto nth = static_cast<std::uint64_t>((least(of_run) - start) / period) >> 2 * duration_class;
          keys[at].place = duration_class << (kCurveKeyBits - kClassBits) |
                           nth << (kCurveKeyBits - time_bits) | std::uint64_t{keys[at].place} >> time_bits;
        });
  }
}

// Runs far larger than is usual sort apart, by size: among small ones they would swell every box above them.
void Runs::sort_into(Executor& exec, Run* runs, Family* families) const {
  const FindBoxed find{{boxed_[0].data(), boxed_[1].data()}, boxed_[0].size()};
  const int largest_usual_log2 = usual_size_log2_ + 3;
  const LinesView lines = lines_;
  const int feature_bits = feature_bits_;
  exec.sort(
      std::span(keys_, keys_[1].empty() ? 1 : 2),
      GEOARC_LAMBDA(const RunKey& key) {
        const auto size_class =
            static_cast<std::uint64_t>(max(log2_of(key.size) - largest_usual_log2, 0) / 2);
        const std::uint64_t place =
            key.size == 0 ? ~std::uint64_t{0} : size_class << kCurveKeyBits | key.place;
        if (feature_bits == 0 || key.size == 0) return SortKey{place, 0};
        const std::uint64_t feature = lines.feature_of(find(key).part);
        return SortKey{feature << (64 - feature_bits) | place >> feature_bits, 0};
      },
      {.major = 64, .minor = 0}, PlaceRuns{find, size_, runs, families});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
