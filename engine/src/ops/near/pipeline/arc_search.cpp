// The walk first collects pairs of runs. If they turn out to be many for each run, it is given up for one
// over stretches of the lines, since most of those pairs would then add nothing to their pass.
#include "engine/src/ops/near/pipeline/arc_search.h"

#include <atomic>
#include <exception>

#include "engine/src/index/pipeline/tree_walk.h"
#include "engine/src/ops/near/pipeline/stretches.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

constexpr std::size_t kMostPairsPerRun = 2;

// Thrown to end the first walk.
struct TooManyPairs : std::exception {};

// One worker's findings, which wait until there are enough for a batch.
class alignas(64) Pending {
 public:
  // Runs a kernel of this many items that adds to both queues, and to the further ones.
  template <class Kernel, class... Queues>
  void emit(Executor& worker, std::size_t count, const Kernel& kernel, const ArcPairSink& sink,
            Queues&... further) {
    pairs_.make_room(worker, 4 * count + 1024);
    known_.make_room(worker, count + 1024);
    worker.emit(count, kernel, pairs_, known_, further...);
    worker.end_stage("filter runs");
    if (pairs_.size + known_.size >= batch_size(worker) / 2) hand_over(worker, sink);
  }

  void hand_over(Executor& worker, const ArcPairSink& sink) {
    if (pairs_.size + known_.size == 0) return;
    sink(worker, slice(pairs_.storage, 0, std::exchange(pairs_.size, 0)),
         slice(known_.storage, 0, std::exchange(known_.size, 0)));
  }

  // A pair of runs may give 49 pairs of arcs.
  static std::size_t batch_size(const Executor& worker) {
    return std::min<std::size_t>(worker.batch_size(), 1 << 20);
  }

 private:
  Queue<ArcPair> pairs_;
  Queue<Interval> known_;
};

// Holds back a walk's first pairs. That lets it be given up at little cost, and lets all threads share a few
// pairs that lead to much work.
class HeldPairs final : public RunPairSink {
 public:
  using Work = std::function<void(Executor& worker, const Buffer<NodePair>& pairs)>;

  // Pairs past the limit go to `overflow`.
  HeldPairs(const Executor& exec, std::size_t limit, Work overflow)
      : limit_(limit), overflow_(std::move(overflow)), held_(exec) {}

  std::size_t batch_size(const Executor& worker) const override { return Pending::batch_size(worker); }

  void add(Executor& worker, const Run* /*a_runs*/, const Run* /*b_runs*/,
           const Buffer<NodePair>& pairs) override {
    if (pairs.empty()) return;
    const std::size_t count = count_ += pairs.size();
    if (count > limit_) return overflow_(worker, pairs);
    Queue<NodePair>& held = held_.queue(worker, pairs.size());
    worker.copy(pairs.data(), pairs.size(), held.storage.data() + held.size);
    held.size += pairs.size();
  }

  void release(Executor team, const Work& work) {
    const std::vector<Buffer<NodePair>> blocks = held_.take();
    team.run_tasks([&](Executor& root) {
      for (const Buffer<NodePair>& block : blocks)
        root.spawn([&work, block](Executor& worker) { work(worker, block); });
    });
  }

  std::size_t count() const { return count_; }

 private:
  std::size_t limit_;
  Work overflow_;
  std::atomic<std::size_t> count_ = 0;
  Findings<NodePair> held_;
};

struct StartTasks {
  NearView view;
  const NodeId *a_stretches, *b_stretches;
  const NodeStretch* a_nodes;
  const NodePair* pairs;
  StretchTask* tasks;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const NodeId a = a_stretches[pairs[i].a];
    tasks[i] = {a,
                b_stretches[pairs[i].b],
                StretchTask::kWholeNode,
                known_at_first(view, a_nodes[a].part),
                a_nodes[a].first,
                kNoVertex};
  }
};

class ArcSearch {
 public:
  ArcSearch(Executor& exec, NearQuery& query, const ArcPairSink& sink)
      : exec_(exec), query_(query), view_(query.view()), sink_(sink), workers_(exec.workers()) {}

  // At one moment, or among points, no pair of runs makes another needless.
  void by_runs() {
    const bool may_give_up = view_.max_dt > 0 && (view_.a.vertex_count > view_.a.part_count ||
                                                  view_.b.vertex_count > view_.b.feature_count);
    const auto filter = [this](Executor& worker, const Buffer<NodePair>& pairs) {
      filter_runs(worker, pairs);
    };
    const auto give_up = [](Executor&, const Buffer<NodePair>&) { throw TooManyPairs(); };
    const std::size_t limit = kMostPairsPerRun * (query_.a.tree.run_count() + query_.b.tree.run_count());
    HeldPairs pairs = may_give_up ? HeldPairs(exec_, limit, give_up) : HeldPairs(exec_, 0, filter);
    walk_trees(exec_, query_.one_tree ? query_.b : query_.a, query_.b, query_.rules(query_.one_tree), pairs);
    // Threads take longer to wake than a few pairs take.
    finish(pairs.count() > 64 || !may_give_up ? exec_ : exec_.as_one_worker(), pairs, filter);
  }

  void by_stretches() {
    const float size = stretch_size(exec_, query_);
    Stretches a = stretches_of(exec_, query_.a, view_.a_times, {size, view_.max_dt, Stretch::kUnbroken});
    Stretches b = stretches_of(exec_, query_.b, view_.b_times, {size, view_.max_dt, Stretch::kOfOneFeature});
    const SearchStretches kernel{view_,
                                 a.in_order.view(),
                                 b.in_order.view(),
                                 a.nodes.data(),
                                 b.nodes.data(),
                                 nullptr,
                                 static_cast<int>(std::min<std::size_t>(exec_.longest_walk(), 4096))};
    const auto start = [&](Executor& worker, const Buffer<NodePair>& pairs) {
      const auto tasks = worker.allocate<StretchTask>(pairs.size());
      worker.for_each(tasks.size(), StartTasks{view_, a.of_runs.data(), b.of_runs.data(), a.nodes.data(),
                                               pairs.data(), tasks.data()});
      run_tasks(worker, kernel, tasks);
    };
    HeldPairs pairs(exec_, Pending::batch_size(exec_) * exec_.workers(), start);
    WalkRules rules = query_.rules(false);
    rules.only_boxes = true;  // The tighter bounds of a run would not hold its stretch.
    walk_trees(exec_, a.outlines, b.outlines, rules, pairs);
    finish(exec_, pairs, start);
  }

 private:
  // Calls work(worker, share) for shares of the items that other threads may take.
  template <class T, class Work>
  void share_out(Executor& worker, const Buffer<T>& items, const Work& work) const {
    const std::size_t share = ceil_div(Pending::batch_size(worker), workers_.size() > 1 ? 4 : 1);
    for (std::size_t first = 0; first < items.size(); first += share) {
      const Buffer<T> some = slice(items, first, std::min(share, items.size() - first));
      worker.spawn([work, some](Executor& next) { work(next, some); });
    }
  }

  void filter_runs(Executor& worker, const Buffer<NodePair>& pairs) {
    for (std::size_t first = 0; first < pairs.size(); first += Pending::batch_size(worker)) {
      const std::size_t count = std::min(Pending::batch_size(worker), pairs.size() - first);
      const FilterRunPairs kernel{
          view_,          query_.a.tree.view().runs, query_.b.tree.view().runs, pairs.data() + first, count,
          query_.one_tree};
      workers_[worker.worker_number()].emit(worker, count, kernel, sink_);
    }
  }

  void run_tasks(Executor& worker, const SearchStretches& kernel, const Buffer<StretchTask>& tasks) {
    share_out(worker, tasks, [this, &kernel](Executor& next, const Buffer<StretchTask>& some) {
      SearchStretches own = kernel;
      own.tasks = some.data();
      Queue<StretchTask> more;
      more.make_room(next, 2 * some.size() + 256);
      workers_[next.worker_number()].emit(next, some.size(), own, sink_, more);
      run_tasks(next, kernel, more.take());
    });
  }

  void finish(Executor team, HeldPairs& pairs, const HeldPairs::Work& work) {
    pairs.release(team,
                  [&](Executor& worker, const Buffer<NodePair>& block) { share_out(worker, block, work); });
    team.for_each_worker(
        [this](Executor& worker) { workers_[worker.worker_number()].hand_over(worker, sink_); });
    exec_.end_stage("search");
  }

  Executor& exec_;
  NearQuery& query_;
  NearView view_;
  const ArcPairSink& sink_;
  std::vector<Pending> workers_;
};

}  // namespace

void find_arc_pairs(Executor& exec, NearQuery& query, const ArcPairSink& sink) {
  if (query.has_nothing()) return;
  ArcSearch search(exec, query, sink);
  try {
    search.by_runs();
  } catch (const TooManyPairs&) {
    search.by_stretches();
  }
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
