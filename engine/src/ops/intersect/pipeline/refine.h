// One worker's way from pairs of runs to contacts.
#pragma once

#include <atomic>
#include <bit>

#include "engine/src/ops/intersect/pipeline/contact_search.h"
#include "engine/src/ops/intersect/pipeline/copies.h"
#include "kernels/contact/overlap_section.h"
#include "kernels/index/node_pairs.h"
#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// What all workers share.
struct RefineContext {
  LayerPair layers;
  const Copies* copies;  // Null unless the trees hold only representatives.
  IntersectOptions options;
  const double* times[2];  // Of A's and B's vertices, or null without max_dt.
  Positions positions;
  ContactSink sink;
  Buffer<Arc<double>>* tables;        // The query's two.
  std::atomic<std::size_t> rows = 0;  // Found so far.

  // Representatives are searched as two layers, and those of one feature may stand for several.
  LayerPair searched_layers() const {
    return {layers.a, layers.b, layers.one_layer && copies == nullptr, layers.result_unit};
  }
  Pairs searched_pairs() const {
    return copies != nullptr && options.pairs == Pairs::kBetween ? Pairs::kAll : options.pairs;
  }

  // A batch takes some 250 bytes an item, so it grows only with the input and the result.
  std::size_t batch_size(const Executor& worker) const {
    constexpr std::size_t kSmallBatch = std::size_t{1} << 18;
    const std::size_t vertices =
        std::size_t{layers.a.vertex_count} + (layers.one_layer ? 0 : layers.b.vertex_count);
    return std::min(worker.batch_size(), std::bit_floor(std::max(kSmallBatch, vertices / 5 + rows)));
  }
};

Buffer<Arc<double>> tabulate_arcs(Executor& exec, const LinesView& lines);

// Holds back what is less than a batch, until finish().
class alignas(64) Refiner {
 public:
  explicit Refiner(RefineContext& context) : context_(&context) {}

  void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& run_pairs);
  void finish(Executor& worker);

  FoundSections take_sections() { return {whole_.take(), cut_.take()}; }

 private:
  void decide_arc_pairs(Executor& worker);
  void decide(Executor& worker, const Buffer<ArcPair>& pairs);
  void decide_batch(Executor& worker, const ArcPair* pairs, std::size_t count);
  void make_room_for_contacts(Executor& worker, std::size_t count);
  void hand_over(Executor& worker);

  RefineContext* context_;
  Queue<ArcPair> arc_pairs_, timely_, unsettled_;
  Queue<EndpointCase> endpoint_cases_;
  Queue<Contact> contacts_;
  Queue<Leg> whole_;
  Queue<OverlapSection> cut_;
  bool meets_at_vertices_ = false;  // In much of the last batch, and so likely in the next.
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
