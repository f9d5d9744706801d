// One worker's way from pairs of runs to contacts.
#pragma once

#include "engine/src/pipelines/contact_search.h"
#include "kernels/contact/stretch.h"
#include "kernels/index/node_pairs.h"
#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// What all workers share.
struct RefineContext {
  LayerPair layers;
  IntersectOptions options;
  Positions positions;
  ContactSink sink;
  Buffer<Arc<double>> tables[2];  // Of A's and B's arcs, or empty.
};

Buffer<Arc<double>> tabulate_arcs(Executor& exec, const LinesView& lines);

// Holds back what is less than a batch, until finish().
class Refiner {
 public:
  explicit Refiner(const RefineContext& context) : context_(&context) {}

  // Returns how many pairs of arcs the pairs of runs led to.
  std::size_t add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& run_pairs);
  void finish(Executor& worker);

  Buffer<Stretch> take_stretches() { return stretches_.take(); }

 private:
  void decide_arc_pairs(Executor& worker);
  void make_room_for_contacts(Executor& worker, std::size_t count);
  void hand_over(Executor& worker);

  const RefineContext* context_;
  Queue<ArcPair> arc_pairs_;
  Queue<Graze> grazes_;
  Queue<Contact> contacts_;
  Queue<Stretch> stretches_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
