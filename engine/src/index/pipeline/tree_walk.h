// Walks two trees together, or one with itself, down to the pairs of runs that may meet.
#pragma once

#include "engine/src/index/pipeline/tree.h"
#include "kernels/index/node_pairs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// What a walk leads to. Several threads call it at once, each with a worker of its own.
class RunPairSink {
 public:
  RunPairSink() = default;
  RunPairSink(const RunPairSink&) = delete;
  RunPairSink& operator=(const RunPairSink&) = delete;
  virtual ~RunPairSink() = default;

  virtual std::size_t batch_size(const Executor& worker) const { return worker.batch_size(); }
  virtual void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& pairs) = 0;
  virtual void finish(Executor& /*worker*/) {}  // After that worker's last pairs.

  // The walk can stop all its workers, so that the sink may change what they share.
  virtual bool wants_pause() const { return false; }
  virtual void use_pause(Executor& /*exec*/) {}
};

// Requires trees that are not empty. For one with itself, `a` and `b` are the same object. They may gain
// further bounds.
void walk_trees(Executor& exec, IndexedLines& a, IndexedLines& b, const WalkRules& rules, RunPairSink& sink);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
