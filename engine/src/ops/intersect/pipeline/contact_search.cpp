// Pairs of nodes lead to pairs of runs, those to pairs of arcs, and those to contacts.
#include "engine/src/ops/intersect/pipeline/contact_search.h"

#include <vector>

#include "engine/src/index/pipeline/tree_walk.h"
#include "engine/src/ops/intersect/pipeline/geodesic_contacts.h"
#include "engine/src/ops/intersect/pipeline/measures.h"
#include "engine/src/ops/intersect/pipeline/overlaps.h"
#include "engine/src/ops/intersect/pipeline/refine.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

FeatureRule rule_for(Pairs pairs) {
  if (pairs == Pairs::kAll) return FeatureRule::kAny;
  return pairs == Pairs::kBetween ? FeatureRule::kDifferent : FeatureRule::kSame;
}

class Refiners final : public RunPairSink {
 public:
  Refiners(const Executor& exec, RefineContext& context)
      : context_(context), refiners_(exec.workers(), Refiner(context)) {}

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

  std::vector<FoundSections> take_sections() {
    std::vector<FoundSections> sections;
    sections.reserve(refiners_.size());
    for (Refiner& refiner : refiners_) sections.push_back(refiner.take_sections());
    return sections;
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

  RefineContext& context_;
  std::vector<Refiner> refiners_;
};

Buffer<OverlapEnd> search_sphere(Executor& exec, ContactQuery& query, Positions positions,
                                 const ContactSink& sink) {
  if (query.a.tree.empty() || (query.b && query.b->tree.empty())) return {};
  const bool filters = query.options.min_angle > 0 || !query.a_times.empty();
  const std::optional<Copies> copies = Copies::find(exec, query);
  const ContactSink filtered = [&](Executor& worker, const Buffer<Contact>& batch) {
    const Buffer<Contact> kept = filters ? filter_contacts(worker, query, batch) : batch;
    if (!kept.empty()) sink(worker, kept);
  };
  RefineContext context{copies ? copies->layers() : query.layers(),
                        copies ? &*copies : nullptr,
                        query.options,
                        {query.a_times.data(), query.b_times.data()},
                        filters ? Positions::kNeeded : positions,
                        filtered,
                        query.arc_tables};
  Refiners refiners(exec, context);
  const WalkRules rules{context.searched_layers().one_layer, rule_for(context.searched_pairs()),
                        query.options.max_dt};
  IndexedLines& b = query.b ? *query.b : query.a;
  if (copies) {
    IndexedLines some_of_a = copies->representatives(exec, 0, query.a);
    IndexedLines some_of_b = query.b ? copies->representatives(exec, 1, b) : some_of_a;
    walk_trees(exec, some_of_a, some_of_b, rules, refiners);
  } else {
    walk_trees(exec, query.a, b, rules, refiners);
  }

  const JoinedOverlaps overlaps =
      join_overlaps(exec, query, context.layers, positions, refiners.take_sections());
  Executor worker = exec.as_one_worker();
  filtered(worker, overlaps.contacts);
  exec.end_stage("join overlaps");
  return overlaps.ends;
}

}  // namespace

// Times along chords are as good as those along geodesics, but angles are not.
Buffer<OverlapEnd> find_contacts(Executor& exec, ContactQuery& query, Positions positions,
                                 const ContactSink& sink) {
  if (query.a_chords == nullptr) return search_sphere(exec, query, positions, sink);
  GeodesicContacts contacts(exec, query, sink);
  ContactQuery of_chords = query;
  of_chords.options.min_angle = 0;
  return contacts.finish(exec, search_sphere(exec, of_chords, Positions::kOfOverlapEnds,
                                             [&](Executor& worker, const Buffer<Contact>& batch) {
                                               contacts.add(worker, batch);
                                             }));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
