// Each step is a kernel from one queue of node pairs to the next, on batches small enough that no queue grows
// with the number of candidates.
#include "engine/src/index/pipeline/tree_walk.h"

#include <atomic>
#include <bit>
#include <vector>

#include "kernels/index/hull.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Work is counted in node pairs. Oriented boxes and hulls speed up crowded jobs and only cost time in others,
// so each is made once the walk has done this much work for each run.
constexpr std::size_t kWorkPerRunPair = 2;
constexpr std::size_t kWorkBeforeOrientedBoxes = 10;
constexpr std::size_t kWorkBeforeHulls = 32;
constexpr std::size_t kLeastWorkForBounds = 256;

// Threads take longer to wake than a small query takes, so it starts alone, and pauses if it grows.
constexpr std::size_t kFewRuns = 256;
constexpr std::size_t kMostWorkAlone = 2048;

// Within one tree each node starts as a pair with itself.
struct SeedWithin {
  NodeId first;
  NodePair* pairs;

  GEOARC_INLINE void operator()(std::size_t i) const {
    pairs[i] = {first + static_cast<NodeId>(i), first + static_cast<NodeId>(i)};
  }
};

// Two trees start from all pairs of their top nodes.
struct SeedBetween {
  Tree::Nodes a, b;
  NodePair* pairs;

  GEOARC_INLINE void operator()(std::size_t i) const {
    pairs[i] = {a.first + static_cast<NodeId>(i / b.count), b.first + static_cast<NodeId>(i % b.count)};
  }
};

// Drops the pairs whose hulls are apart. A node with itself stays, as its gap is 0.
struct CompareHulls {
  TreeView a, b;
  const NodePair* pairs;
  WalkRules rules;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<NodePair>& kept) const {
    const NodePair pair = pairs[i];
    const float margin = rules.margin_of(a, pair.a, b, pair.b);
    if (gap_between_hulls(a, pair.a, b, pair.b, margin) <= margin) kept.push(pair);
  }
};

struct alignas(64) WorkerState {
  Queue<NodePair> run_pairs;
  std::vector<Buffer<NodePair>> paused;
};

class TreeWalk {
 public:
  TreeWalk(Executor& exec, IndexedLines& a, IndexedLines& b, const WalkRules& rules, RunPairSink& sink)
      : exec_(exec), sides_{&a, &b}, rules_(rules), sink_(sink), workers_(exec.workers()) {
    is_alone_ =
        exec.workers() > 1 && std::min(sides_[0]->tree.run_count(), sides_[1]->tree.run_count()) <= kFewRuns;
  }

  void run() {
    for (IndexedLines* side : sides_) {
      if (rules_.features != FeatureRule::kAny) side->tree.add_features(exec_, side->layer.view());
    }
    plan_next_pause();
    team().run_tasks([this](Executor& worker) { one_tree() ? seed_within(worker) : seed_between(worker); });
    for (std::vector<Buffer<NodePair>> paused; !(paused = take_paused()).empty();) {
      exec_.end_stage("search");
      add_bounds_that_are_due();
      team().run_tasks([&](Executor& worker) {
        for (Buffer<NodePair>& batch : paused) spawn(worker, std::exchange(batch, {}));
      });
    }
    team().for_each_worker([this](Executor& worker) {
      hand_over(worker);
      sink_.finish(worker);
    });
    exec_.end_stage("search");
  }

 private:
  bool one_tree() const { return sides_[0] == sides_[1]; }
  WorkerState& state_of(const Executor& worker) { return workers_[worker.worker_number()]; }

  Executor team() const { return is_alone_ ? exec_.as_one_worker() : exec_; }

  void seed_within(Executor& worker) {
    // From the top of the tree down, since the upper nodes lead to the most work.
    for (std::size_t end = sides_[0]->tree.node_count(); end > 0;) {
      const std::size_t count = std::min(end, sink_.batch_size(worker));
      end -= count;
      worker.spawn([this, count, end](Executor& next) {
        const auto pairs = next.allocate<NodePair>(count);
        next.for_each(count, SeedWithin{static_cast<NodeId>(end), pairs.data()});
        descend(next, pairs);
      });
    }
  }

  // A step costs the GPU the same for one pair as for thousands, so it skips the first few.
  void seed_between(Executor& worker) {
    const auto at_most = static_cast<std::uint32_t>(std::sqrt(worker.batch_size()) / 16);
    const Tree::Nodes a = sides_[0]->tree.top_nodes(at_most);
    const Tree::Nodes b = sides_[1]->tree.top_nodes(at_most);
    const auto pairs = worker.allocate<NodePair>(std::size_t{a.count} * b.count);
    worker.for_each(pairs.size(), SeedBetween{a, b, pairs.data()});
    descend(worker, pairs);
  }

  void spawn(Executor& worker, const Buffer<NodePair>& batch) {
    worker.spawn([this, batch](Executor& next) { descend(next, batch); });
  }

  void descend(Executor& worker, Buffer<NodePair> batch) {
    const TreeView a = sides_[0]->tree.view();
    const TreeView b = sides_[1]->tree.view();
    while (!batch.empty()) {
      const std::size_t batch_size = sink_.batch_size(worker);
      WorkerState& state = state_of(worker);
      if (work_ >= pause_at_work_ || sink_.wants_pause()) return state.paused.push_back(batch);
      Queue<NodePair> closer;
      if (a.hull_sizes != nullptr && b.hull_sizes != nullptr) {
        closer.make_room(worker, batch.size());
        worker.emit(batch.size(), CompareHulls{a, b, batch.data(), rules_}, closer);
        batch = closer.take();
      }
      const std::size_t likely = std::min(8 * batch.size(), 3 * std::bit_ceil(batch.size()) + 8192);
      closer.make_room(worker, likely);
      state.run_pairs.make_room(worker, likely);
      const std::size_t run_pairs_before = state.run_pairs.size;
      if (rules_.margin > 0 || rules_.features != FeatureRule::kAny || a.motions != nullptr ||
          a.margins != nullptr || b.margins != nullptr) {
        worker.emit(batch.size(), OpenPairs<true>{{a, b}, batch.data(), batch.size(), one_tree(), rules_},
                    closer, state.run_pairs);
      } else {
        worker.emit(batch.size(), OpenPairs<false>{{a, b}, batch.data(), batch.size(), one_tree(), rules_},
                    closer, state.run_pairs);
      }
      work_ += batch.size() + kWorkPerRunPair * (state.run_pairs.size - run_pairs_before);
      worker.end_stage("walk trees");
      if (state.run_pairs.size >= batch_size) hand_over(worker);

      batch = closer.take();
      const std::size_t shares = ceil_div(batch.size(), batch_size);
      for (std::size_t share = shares; share > 1; --share) {
        const std::size_t kept = batch.size() - batch.size() / share;
        spawn(worker, slice(batch, kept, batch.size() - kept));
        batch = slice(batch, 0, kept);
      }
    }
  }

  void hand_over(Executor& worker) {
    WorkerState& state = state_of(worker);
    const Buffer<NodePair> pairs = slice(state.run_pairs.storage, 0, std::exchange(state.run_pairs.size, 0));
    sink_.add(worker, sides_[0]->tree.view().runs, sides_[1]->tree.view().runs, pairs);
  }

  std::vector<Buffer<NodePair>> take_paused() {
    std::vector<Buffer<NodePair>> all;
    for (WorkerState& state : workers_) {
      all.insert(all.end(), state.paused.begin(), state.paused.end());
      state.paused.clear();
    }
    return all;
  }

  std::size_t oriented_boxes_due_at(int side) const {
    const Tree& tree = sides_[side]->tree;
    return tree.has_oriented_boxes() || rules_.only_boxes
               ? SIZE_MAX
               : kWorkBeforeOrientedBoxes * tree.run_count() + kLeastWorkForBounds;
  }

  std::size_t hulls_due_at() const {
    const std::size_t runs = std::max(sides_[0]->tree.run_count(), sides_[1]->tree.run_count());
    return tried_hulls_ || rules_.only_boxes ? SIZE_MAX : kWorkBeforeHulls * runs + kLeastWorkForBounds;
  }

  void plan_next_pause() {
    pause_at_work_ = std::min({oriented_boxes_due_at(0), oriented_boxes_due_at(1), hulls_due_at(),
                               is_alone_ ? kMostWorkAlone : SIZE_MAX});
  }

  void add_bounds_that_are_due() {
    for (int side = 0; side < 2; ++side) {
      if (work_ >= oriented_boxes_due_at(side))
        sides_[side]->tree.add_oriented_boxes(exec_, sides_[side]->layer.view());
    }
    sink_.use_pause(exec_);
    if (work_ >= hulls_due_at()) {
      for (IndexedLines* side : sides_) side->tree.add_hulls(exec_, side->layer.view());
      tried_hulls_ = true;
    }
    is_alone_ = is_alone_ && work_ < kMostWorkAlone;
    plan_next_pause();
  }

  Executor& exec_;
  IndexedLines* sides_[2];
  WalkRules rules_;
  RunPairSink& sink_;
  bool is_alone_ = false, tried_hulls_ = false;
  std::vector<WorkerState> workers_;
  std::size_t pause_at_work_ = 0;
  std::atomic<std::size_t> work_ = 0;
};

}  // namespace

void walk_trees(Executor& exec, IndexedLines& a, IndexedLines& b, const WalkRules& rules, RunPairSink& sink) {
  TreeWalk(exec, a, b, rules, sink).run();
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
