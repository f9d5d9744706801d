// The search for the pairs of arcs that matter to a query, which hands them over in batches, unsorted.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "engine/src/ops/near/pipeline/near_query.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Gets pairs of arcs that may be in range, and stretches of A that surely are. Several threads call it at
// once, each with a worker of its own. It must not keep the buffers.
using ArcPairSink =
    std::function<void(Executor& worker, const Buffer<ArcPair>& pairs, const Buffer<Interval>& known)>;

void find_arc_pairs(Executor& exec, NearQuery& query, const ArcPairSink& sink);

// What the workers of a search keep, in blocks that grow with the result and are never copied.
template <class T>
class Findings {
 public:
  explicit Findings(const Executor& exec) : workers_(exec.workers()) {}

  // A worker's queue, with room for this many more.
  Queue<T>& queue(Executor& worker, std::size_t room) {
    constexpr std::size_t kLargestGrownBlock = (std::size_t{4} << 20) / sizeof(T);
    OfWorker& own = workers_[worker.worker_number()];
    if (room <= own.queue.room()) return own.queue;
    const std::size_t grown = std::min(4 * own.queue.storage.size(), kLargestGrownBlock);
    own.close_block();
    own.queue.make_room(worker, std::max(room, grown));
    return own.queue;
  }

  std::vector<Buffer<T>> take() {
    std::vector<Buffer<T>> all;
    for (OfWorker& own : workers_) {
      own.close_block();
      all.insert(all.end(), own.blocks.begin(), own.blocks.end());
      own.blocks.clear();
    }
    return all;
  }

 private:
  struct alignas(64) OfWorker {
    Queue<T> queue;
    std::vector<Buffer<T>> blocks;

    void close_block() {
      if (Buffer<T> block = queue.take(); !block.empty()) blocks.push_back(block);
    }
  };

  std::vector<OfWorker> workers_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
