// Cutting a layer into runs, and sorting those along a space-filling curve.
#pragma once

#include "engine/src/runtime/pipeline/loaded_lines.h"
#include "kernels/index/tree_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// For a search that also prunes by time. `values` has one for each vertex, in the executor's memory.
struct Times {
  const double* values = nullptr;
  double max_dt = 0;

  GEOARC_INLINE Octet<double> of(const Run& run) const { return times_of(values, run); }
};

// Which runs a tree needs. By default, all that have length, and a run of one vertex for a line that has
// none.
struct WantedRuns {
  std::uint32_t first_part = 0, end_part = UINT32_MAX;
  TreeView near{};  // If it has runs, those that are over `near_margin` grid units from them may be left out.
  std::int32_t near_margin = 0;
  bool stays = false;                  // Also the runs in which a line only repeats a vertex.
  bool by_feature = false;             // Each feature's runs together, for a search within features.
  float long_run_size = kLongRunSize;  // A larger run is split.
};

// A run waiting to be sorted is in two parts: what the sort moves, and the rest, in half a cache line.
struct alignas(16) BoxedRun {
  IndexBox box;
  VertexIndex first;
  std::uint32_t part;
};

struct RunKey {
  std::uint64_t place : 60;  // Along the curve.
  std::uint64_t vertices : 4;
  std::uint32_t index;  // Of its BoxedRun.
  float size;           // 0 if it is not to be in the tree. If it then has vertices, it is to be split.

  GEOARC_INLINE Run run(const BoxedRun& rest) const {
    return {rest.first, rest.part, static_cast<std::uint32_t>(vertices), size};
  }
};

class Runs {
 public:
  // Checks every coordinate on the way, and throws CoordinateError.
  Runs(Executor& exec, const LoadedLines& layer, const Times& times, const WantedRuns& wanted);

  // A tree's runs again, each as often as `pieces` says: see Tree::in_pieces().
  Runs(Executor& exec, const LinesView& lines, const TreeView& tree, const Ranges& pieces);

  std::size_t size() const { return size_; }

  // Writes the runs, and their boxes and sizes to the first families.
  void sort_into(Executor& exec, Run* runs, Family* families) const;

  // The steps of the constructor. Public, because nvcc allows device lambdas only in such functions.
  void split_long_runs(Executor& exec, std::size_t arcs, bool stays);
  void drop_unwanted_keys(Executor& exec, std::size_t kept);
  void order_by_time_first(Executor& exec, const Times& times);

 private:
  // Runs as first cut, and the single arcs of those that were too long.
  Buffer<BoxedRun> boxed_[2];
  Buffer<RunKey> keys_[2];
  std::size_t size_ = 0;
  int usual_size_log2_ = 0;
  LinesView lines_;
  int feature_bits_ = 0;  // 0 unless the runs sort by feature.
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
