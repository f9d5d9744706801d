// Paths that many lines have vertex for vertex: copies of a line, trips along an airway, or the passes of a
// line that goes to and fro. Each two would be compared arc by arc. So the trees hold only one representative
// of each set of copies, and a pair of arcs that may meet is then repeated for the other copies. Pairs in the
// middle of a shared path are not, and the walk along an overlap jumps over it. So time grows with the rows.
#pragma once

#include <functional>

#include "engine/src/ops/intersect/pipeline/copy_sets.h"
#include "kernels/copies/stretches.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

class Copies {
 public:
  // Nothing unless copies would take most of the query's time.
  static std::optional<Copies> find(Executor& exec, const ContactQuery& query);

  // The query's, with what the walk along overlaps needs.
  const LayerPair& layers() const { return layers_; }

  // For side 0 or 1. Search the two as different layers, even if they are one.
  IndexedLines representatives(Executor& exec, int side, IndexedLines all) const;

  // From the pairs that such a search found, to those of the query that may hold a contact.
  void repeat(Executor& worker, const Buffer<ArcPair>& pairs, std::size_t batch_size,
              const std::function<void(const Buffer<ArcPair>&)>& take) const;

 private:
  CopiedStretches list_stretches(Executor& exec, int side);

  LayerPair layers_{};
  Pairs wanted_ = Pairs::kAll;
  CopySets sets_;
  Buffer<VertexIndex> stretch_firsts_[2];
  Buffer<CopiedStretch> stretches_[2];
  Buffer<CopiesView> view_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
