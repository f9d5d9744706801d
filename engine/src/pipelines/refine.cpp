#include "engine/src/pipelines/refine.h"

#include "kernels/contact/crossings.h"
#include "kernels/contact/grazes.h"
#include "kernels/contact/run_filter.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

Buffer<Arc<double>> tabulate_arcs(Executor& exec, const LinesView& lines) {
  const auto table = exec.allocate<Arc<double>>(lines.vertex_count);
  exec.for_each(lane_groups(table.size()), TabulateArcs{lines, table.data()}, kHeavyGrain);
  return table;
}

std::size_t Refiner::add(Executor& worker, const Run* a_runs, const Run* b_runs,
                         const Buffer<NodePair>& run_pairs) {
  std::size_t found = 0;
  for (std::size_t first = 0; first < run_pairs.size(); first += worker.batch_size()) {
    const std::size_t count = std::min(worker.batch_size(), run_pairs.size() - first);
    const std::size_t before = arc_pairs_.size;
    arc_pairs_.make_room(worker, count + std::min<std::size_t>(4 * count, 16384));
    worker.emit(lane_groups(count),
                FilterRuns{context_->layers, a_runs, b_runs, run_pairs.data() + first, count,
                           context_->options.pairs},
                arc_pairs_);
    worker.end_stage("filter runs");
    found += arc_pairs_.size - before;
    if (arc_pairs_.size >= worker.batch_size() / 2) decide_arc_pairs(worker);
  }
  return found;
}

void Refiner::finish(Executor& worker) {
  decide_arc_pairs(worker);
  hand_over(worker);
}

void Refiner::decide_arc_pairs(Executor& worker) {
  const RefineContext& shared = *context_;
  const IntersectOptions& options = shared.options;
  for (std::size_t first = 0; first < arc_pairs_.size; first += worker.batch_size()) {
    const std::size_t count = std::min(worker.batch_size(), arc_pairs_.size - first);
    // A pair gives at most one of anything, so these kernels never run twice for want of room.
    make_room_for_contacts(worker, count);
    grazes_.make_room(worker, count);
    worker.emit(lane_groups(count),
                FindCrossings{shared.layers, shared.tables[0].data(), shared.tables[1].data(),
                              arc_pairs_.data() + first, count, options.cross,
                              shared.positions == Positions::kNeeded},
                contacts_, grazes_);
    worker.end_stage("find crossings");
    const std::size_t grazes = std::exchange(grazes_.size, 0);
    stretches_.make_room(worker, options.overlap ? grazes : 0);
    worker.emit(
        grazes,
        ClassifyGrazes{shared.layers, grazes_.data(), static_cast<std::uint32_t>(worker.longest_walk()),
                       options.cross, options.touch, options.overlap},
        contacts_, stretches_);
    worker.end_stage("classify vertices");
  }
  arc_pairs_.size = 0;
}

// A full block goes to the sink as it is. Blocks grow with the result, up to a size that huge pages hold
// well.
void Refiner::make_room_for_contacts(Executor& worker, std::size_t count) {
  constexpr std::size_t kLargestGrownBlock = (std::size_t{4} << 20) / sizeof(Contact);
  if (count <= contacts_.room()) return;
  const std::size_t grown = std::min(4 * contacts_.storage.size(), kLargestGrownBlock);
  hand_over(worker);
  contacts_.make_room(worker, std::max(count, grown));
}

void Refiner::hand_over(Executor& worker) {
  const Buffer<Contact> batch = contacts_.take();
  if (!batch.empty()) context_->sink(worker, batch);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
