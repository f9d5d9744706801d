#include "engine/src/ops/intersect/pipeline/refine.h"

#include "kernels/contact/crossings.h"
#include "kernels/contact/endpoint_cases.h"
#include "kernels/contact/run_filter.h"
#include "kernels/contact/shared_vertices.h"
#include "kernels/contact/time_filter.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

Buffer<Arc<double>> tabulate_arcs(Executor& exec, const LinesView& lines) {
  auto table = exec.allocate<Arc<double>>(lines.vertex_count);
  exec.for_each(lane_groups(table.size()), TabulateArcs{lines, table.data()}, kHeavyGrain);
  return table;
}

void Refiner::add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& run_pairs) {
  const std::size_t batch_size = context_->batch_size(worker);
  for (std::size_t first = 0; first < run_pairs.size(); first += batch_size) {
    const std::size_t count = std::min(batch_size, run_pairs.size() - first);
    arc_pairs_.make_room(worker, 2 * count + std::min<std::size_t>(3 * count, 16384));
    worker.emit(lane_groups(count),
                FilterRuns{context_->searched_layers(), a_runs, b_runs, run_pairs.data() + first, count,
                           context_->searched_pairs()},
                arc_pairs_);
    worker.end_stage("filter runs");
    if (arc_pairs_.size >= batch_size / 2) decide_arc_pairs(worker);
  }
}

void Refiner::finish(Executor& worker) {
  decide_arc_pairs(worker);
  hand_over(worker);
}

void Refiner::decide_arc_pairs(Executor& worker) {
  if (arc_pairs_.size == 0) return;
  const Buffer<ArcPair> found = slice(arc_pairs_.storage, 0, std::exchange(arc_pairs_.size, 0));
  if (context_->copies == nullptr) return decide(worker, found);
  context_->copies->repeat(worker, found, context_->batch_size(worker),
                           [&](const Buffer<ArcPair>& pairs) { decide(worker, pairs); });
}

void Refiner::decide(Executor& worker, const Buffer<ArcPair>& pairs) {
  const std::size_t batch_size = context_->batch_size(worker);
  for (std::size_t first = 0; first < pairs.size(); first += batch_size) {
    const std::size_t count = std::min(batch_size, pairs.size() - first);
    make_room_for_contacts(worker, count);  // A pair gives at most one.
    const std::size_t rows_before = contacts_.size;
    decide_batch(worker, pairs.data() + first, count);
    context_->rows += contacts_.size - rows_before;
  }
}

void Refiner::decide_batch(Executor& worker, const ArcPair* pairs, std::size_t count) {
  const RefineContext& shared = *context_;
  const IntersectOptions& options = shared.options;
  const std::uint32_t walk = walk_between_cuts(worker);
  if (shared.times[0] != nullptr) {
    timely_.make_room(worker, count);
    worker.emit(
        lane_groups(count),
        DropUntimelyCrossings{shared.layers, shared.times[0], shared.times[1], options.max_dt, pairs, count},
        timely_);
    worker.end_stage("filter by time");
    pairs = timely_.data();
    count = std::exchange(timely_.size, 0);
  }
  std::size_t open = count;
  if (meets_at_vertices_ && shared.layers.a.unit == shared.layers.b.unit) {
    unsettled_.make_room(worker, count);
    worker.emit(lane_groups(count),
                SettleSharedVertices{shared.layers, pairs, count, walk, options.cross, options.touch},
                unsettled_, contacts_);
    worker.end_stage("settle shared vertices");
    pairs = unsettled_.data();
    open = std::exchange(unsettled_.size, 0);
  }
  endpoint_cases_.make_room(worker, open);
  worker.emit(lane_groups(open),
              FindCrossings{shared.layers, shared.tables[0].data(), shared.tables[1].data(), pairs, open,
                            options.cross, shared.positions == Positions::kNeeded},
              contacts_, endpoint_cases_);
  worker.end_stage("find crossings");
  const std::size_t endpoint_cases = std::exchange(endpoint_cases_.size, 0);
  meets_at_vertices_ = count - open + endpoint_cases > count / 4;
  const std::size_t likely = options.overlap ? std::min(endpoint_cases, 1024 + count / 8) : 0;
  whole_.make_room(worker, likely);
  cut_.make_room(worker, likely);
  worker.emit(endpoint_cases,
              ClassifyEndpointCases{shared.layers, endpoint_cases_.data(), walk, options.cross, options.touch,
                                    options.overlap},
              contacts_, whole_, cut_);
  worker.end_stage("classify vertices");
}

// Blocks grow with the result, up to a size that huge pages hold well.
void Refiner::make_room_for_contacts(Executor& worker, std::size_t count) {
  constexpr std::size_t kSmallestBlock =
      1024;  // So that small batches, whose sizes vary, all grow the same blocks.
  constexpr std::size_t kLargestGrownBlock = (std::size_t{4} << 20) / sizeof(Contact);
  if (count <= contacts_.room()) return;
  const std::size_t grown = std::clamp(4 * contacts_.storage.size(), kSmallestBlock, kLargestGrownBlock);
  hand_over(worker);
  contacts_.make_room(worker, std::max(count, grown));
}

// The sink may keep what it gets, so a block that is far from full stays here and its rows are copied.
void Refiner::hand_over(Executor& worker) {
  if (contacts_.size == 0) return;
  context_->sink(worker,
                 contacts_.room() < contacts_.size / 8 ? contacts_.take() : contacts_.take_copy(worker));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
