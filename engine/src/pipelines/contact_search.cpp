// Pairs of nodes lead to pairs of runs, those to pairs of arcs, and those to contacts.
#include "engine/src/pipelines/contact_search.h"

#include <vector>

#include "engine/src/pipelines/copies.h"
#include "engine/src/pipelines/measures.h"
#include "engine/src/pipelines/overlaps.h"
#include "engine/src/pipelines/refine.h"
#include "engine/src/pipelines/tree_walk.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

class Refiners final : public RunPairSink {
 public:
  Refiners(const Executor& exec, const ContactQuery& query, Positions positions, const ContactSink& sink)
      : context_{query.layers(), query.options, positions, sink, {}},
        refiners_(exec.workers(), Refiner(context_)) {}

  std::size_t batch_size(const Executor& worker) const override { return context_.batch_size(worker); }

  void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& pairs) override {
    refiners_[worker.worker_number()].add(worker, a_runs, b_runs, pairs);
  }
  void finish(Executor& worker) override { refiners_[worker.worker_number()].finish(worker); }

  bool wants_pause() const override { return is_table_due(0) || is_table_due(1); }
  void use_pause(Executor& exec) override {
    for (int side = 0; side < 2; ++side) {
      if (is_table_due(side)) context_.tables[side] = tabulate_arcs(exec, lines(side));
      if (context_.layers.one_layer) context_.tables[1] = context_.tables[0];
    }
  }

  std::vector<Stretches> take_stretches() {
    std::vector<Stretches> stretches;
    stretches.reserve(refiners_.size());
    for (Refiner& refiner : refiners_) stretches.push_back(refiner.take_stretches());
    return stretches;
  }

 private:
  const LinesView& lines(int side) const { return side == 0 ? context_.layers.a : context_.layers.b; }

  // A table of arcs speeds up jobs with many rows. It is made once it is small beside them.
  bool is_table_due(int side) const {
    constexpr std::size_t kRowsPerEntry = 8;
    constexpr std::size_t kLeastRows = 256;
    return context_.tables[side].empty() &&
           context_.rows >= kRowsPerEntry * lines(side).vertex_count + kLeastRows;
  }

  RefineContext context_;
  std::vector<Refiner> refiners_;
};

}  // namespace

Buffer<OverlapEnd> find_contacts(Executor& exec, ContactQuery& query, Positions positions,
                                 const ContactSink& sink) {
  if (query.a.tree.empty() || (query.b && query.b->tree.empty())) return {};
  const bool filters = query.options.min_angle > 0 || !query.a_times.empty();
  const std::optional<Copies> copies = Copies::find(exec, query);
  if (copies) query = copies->narrowed(exec, query);
  const auto deliver = [&](Executor& worker, const Buffer<Contact>& batch, const Buffer<OverlapEnd>& ends) {
    const Buffer<Contact> kept = filters ? filter_contacts(worker, query, batch) : batch;
    if (copies) return copies->repeat(worker, kept, ends, sink);
    if (!kept.empty()) sink(worker, kept);
    return ends;
  };
  const ContactSink filtered = [&](Executor& worker, const Buffer<Contact>& batch) {
    deliver(worker, batch, {});
  };
  Refiners refiners(exec, query, filters ? Positions::kNeeded : positions, filtered);
  walk_trees(exec, query.a, query.b ? *query.b : query.a,
             {query.layers().one_layer, query.options.pairs == Pairs::kBetween, query.options.max_dt},
             refiners);

  const JoinedOverlaps overlaps = join_overlaps(exec, query, positions, refiners.take_stretches());
  Executor worker = exec.as_one_worker();
  Buffer<OverlapEnd> ends = deliver(worker, overlaps.contacts, overlaps.ends);
  exec.end_stage("join overlaps");
  return ends;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
