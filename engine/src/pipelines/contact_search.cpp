// Pairs of nodes lead to pairs of runs, those to pairs of arcs, and those to contacts. Each step is a kernel
// from one queue to the next, on batches small enough that no queue grows with the number of candidates.
#include "engine/src/pipelines/contact_search.h"

#include <atomic>
#include <cmath>
#include <vector>

#include "engine/src/pipelines/copies.h"
#include "engine/src/pipelines/measures.h"
#include "engine/src/pipelines/overlaps.h"
#include "engine/src/pipelines/refine.h"
#include "engine/src/pipelines/sole_features.h"
#include "engine/src/slice.h"
#include "kernels/index/node_pairs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Slabs and tables of arcs speed up crowded jobs and only cost time in others. Slabs are made once the search
// has done about as much work as they take, and a table once it is small beside the rows.
constexpr std::size_t kNodePairsPerSlab = 10;
constexpr std::size_t kNodePairsPerRunPair = 2;
constexpr std::size_t kNodePairsPerSoleFeature = 32;
constexpr std::size_t kRowsPerTableEntry = 8;
constexpr std::size_t kLeastWorkForAid = 256;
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

struct alignas(64) WorkerState {
  Queue<NodePair> run_pairs;
  Refiner refiner;
  std::vector<Buffer<NodePair>> paused;
};

class Search {
 public:
  Search(Executor& exec, ContactQuery& query, Positions positions, const ContactSink& sink)
      : exec_(exec),
        sides_{&query.a, query.b ? &*query.b : &query.a},
        max_dt_(query.options.max_dt),
        context_{query.layers(), query.options, positions, sink, {}} {
    is_alone_ =
        exec.workers() > 1 && std::min(sides_[0]->tree.run_count(), sides_[1]->tree.run_count()) <= kFewRuns;
    hire_workers();
  }

  // Returns the stretches of overlaps.
  std::vector<Stretches> run() {
    plan_next_pause();
    team().run_tasks([this](Executor& worker) { one_tree() ? seed_within(worker) : seed_between(worker); });
    for (std::vector<Buffer<NodePair>> paused; !(paused = take_paused()).empty();) {
      exec_.end_stage("search");
      add_aids_that_are_due();
      team().run_tasks([&](Executor& worker) {
        for (Buffer<NodePair>& batch : paused) spawn(worker, std::exchange(batch, {}));
      });
    }
    team().for_each_worker([this](Executor& worker) {
      refine(worker);
      state_of(worker).refiner.finish(worker);
    });
    exec_.end_stage("search");
    std::vector<Stretches> stretches;
    for (WorkerState& state : workers_) stretches.push_back(state.refiner.take_stretches());
    return stretches;
  }

 private:
  bool one_tree() const { return sides_[0] == sides_[1]; }
  WorkerState& state_of(const Executor& worker) { return workers_[worker.worker_number()]; }

  // Threads take longer to wake than a small query takes, so it starts alone, and pauses if it grows.
  Executor team() const { return is_alone_ ? exec_.as_one_worker() : exec_; }

  void hire_workers() {
    while (std::ssize(workers_) < team().workers()) workers_.push_back({{}, Refiner(context_), {}});
  }

  void seed_within(Executor& worker) {
    // From the top of the tree down, since the upper nodes lead to the most work.
    for (std::size_t end = sides_[0]->tree.node_count(); end > 0;) {
      const std::size_t count = std::min(end, context_.batch_size(worker));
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
      const std::size_t batch_size = context_.batch_size(worker);
      WorkerState& state = state_of(worker);
      if (work_ >= pause_at_work_ || context_.rows >= pause_at_rows_) return state.paused.push_back(batch);
      Queue<NodePair> closer;
      const std::size_t likely = std::min(8 * batch.size(), 3 * std::bit_ceil(batch.size()) + 8192);
      closer.make_room(worker, likely);
      state.run_pairs.make_room(worker, likely);
      const std::size_t run_pairs_before = state.run_pairs.size;
      worker.emit(batch.size(),
                  OpenPairs{{a, b},
                            batch.data(),
                            batch.size(),
                            one_tree(),
                            context_.layers.one_layer && !one_tree(),
                            max_dt_},
                  closer, state.run_pairs);
      work_ += batch.size() + kNodePairsPerRunPair * (state.run_pairs.size - run_pairs_before);
      worker.end_stage("walk trees");
      if (state.run_pairs.size >= batch_size) refine(worker);

      batch = closer.take();
      if (!features_[0].empty())
        batch = between_features(worker, batch, features_[0].data(), features_[1].data());
      const std::size_t shares = ceil_div(batch.size(), batch_size);
      for (std::size_t share = shares; share > 1; --share) {
        const std::size_t kept = batch.size() - batch.size() / share;
        spawn(worker, slice(batch, kept, batch.size() - kept));
        batch = slice(batch, 0, kept);
      }
    }
  }

  void refine(Executor& worker) {
    WorkerState& state = state_of(worker);
    const Buffer<NodePair> pairs = slice(state.run_pairs.storage, 0, std::exchange(state.run_pairs.size, 0));
    state.refiner.add(worker, sides_[0]->tree.view().runs, sides_[1]->tree.view().runs, pairs);
  }

  std::vector<Buffer<NodePair>> take_paused() {
    std::vector<Buffer<NodePair>> all;
    for (WorkerState& state : workers_) {
      all.insert(all.end(), state.paused.begin(), state.paused.end());
      state.paused.clear();
    }
    return all;
  }

  std::size_t slabs_due_at(int side) const {
    const Tree& tree = sides_[side]->tree;
    return tree.has_slabs() ? SIZE_MAX : kNodePairsPerSlab * tree.run_count() + kLeastWorkForAid;
  }

  std::size_t table_due_at(int side) const {
    const std::size_t vertices = sides_[side]->layer.view().vertex_count;
    return !context_.tables[side].empty() ? SIZE_MAX : kRowsPerTableEntry * vertices + kLeastWorkForAid;
  }

  std::size_t features_due_at() const {
    if (context_.options.pairs != Pairs::kBetween || !features_[0].empty()) return SIZE_MAX;
    return kNodePairsPerSoleFeature * sides_[1]->tree.run_count() + kLeastWorkForAid;
  }

  void plan_next_pause() {
    pause_at_work_ = std::min(
        {slabs_due_at(0), slabs_due_at(1), features_due_at(), is_alone_ ? kMostWorkAlone : SIZE_MAX});
    pause_at_rows_ = std::min(table_due_at(0), table_due_at(1));
  }

  void add_aids_that_are_due() {
    for (int side = 0; side < 2; ++side) {
      const LinesView& lines = sides_[side]->layer.view();
      if (work_ >= slabs_due_at(side)) sides_[side]->tree.add_slabs(exec_, lines);
      if (context_.rows >= table_due_at(side)) context_.tables[side] = tabulate_arcs(exec_, lines);
      if (context_.layers.one_layer) context_.tables[1] = context_.tables[0];
    }
    if (work_ >= features_due_at()) {
      for (int side = 0; side < 2; ++side) features_[side] = sole_features(exec_, *sides_[side]);
      exec_.end_stage("find sole features");
    }
    is_alone_ = is_alone_ && work_ < kMostWorkAlone;
    hire_workers();
    plan_next_pause();
  }

  Executor& exec_;
  IndexedLines* sides_[2];
  double max_dt_;
  bool is_alone_ = false;
  RefineContext context_;
  std::vector<WorkerState> workers_;
  Buffer<std::uint32_t> features_[2];  // See sole_features(), or empty.
  std::size_t pause_at_work_ = 0, pause_at_rows_ = 0;
  std::atomic<std::size_t> work_ = 0;  // In node pairs.
};

bool has_tree(const Operand& operand, const IntersectOptions& options) {
  return operand.index() != nullptr && std::isinf(options.max_dt);
}

Buffer<const double> times_if_limited(Executor& exec, std::span<const double> times,
                                      const IntersectOptions& options) {
  return std::isinf(options.max_dt) ? Buffer<const double>() : exec.input<double>(times);
}

}  // namespace

ContactQuery::ContactQuery(Executor& exec, const IntersectJob& job)
    : options(job.options),
      a_times(times_if_limited(exec, options.a_times, options)),
      b_times(job.b != nullptr ? times_if_limited(exec, options.b_times, options) : a_times) {
  if (job.a.index() != nullptr) a = indexed(exec, job.a, 0);
  if (job.b != nullptr) b = job.b->index() != nullptr ? indexed(exec, *job.b, 1) : IndexedLines();
  const auto add_layer = [&](int input) {
    const Operand& operand = input == 0 ? job.a : *job.b;
    if (operand.index() == nullptr) (input == 0 ? a : *b).layer = Layer(exec, operand.lines(), input);
  };
  const auto add_tree = [&](int input, const WantedRuns& wanted) {
    if (has_tree(input == 0 ? job.a : *job.b, options)) return;
    IndexedLines& side = input == 0 ? a : *b;
    side.layer.index_repeats(exec);
    side.tree = Tree(exec, side.layer, {(input == 0 ? a_times : b_times).data(), options.max_dt}, wanted);
  };
  if (job.b == nullptr) {
    add_layer(0);
    add_tree(0, {});
    if (!job.only) return;
    b = a;
    a_is_part_of_b = true;
    const Features features(a.layer.lines());
    const auto first_part = [&](std::int64_t feature) {
      return static_cast<std::uint32_t>(features.first_part(feature));
    };
    a.tree = Tree(exec, a.layer, {a_times.data(), options.max_dt},
                  {first_part(job.only->first), first_part(job.only->end)});
    return;
  }
  // The tree that is less work goes first, and is made while the other layer is on its way.
  const auto work = [&](const Operand& operand) {
    return has_tree(operand, options) ? 0 : operand.lines().vertices.size();
  };
  const int first = work(*job.b) < work(job.a) ? 1 : 0;
  add_layer(first);
  exec.overlap([&] { add_layer(1 - first); }, [&] { add_tree(first, {}); });
  add_tree(1 - first,
           first == 0 ? runs_near(exec, a.tree, job.b->lines()) : runs_near(exec, b->tree, job.a.lines()));
}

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
  const auto stretches = Search(exec, query, filters ? Positions::kNeeded : positions, filtered).run();

  const JoinedOverlaps overlaps = join_overlaps(exec, query, positions, stretches);
  Executor worker = exec.as_one_worker();
  Buffer<OverlapEnd> ends = deliver(worker, overlaps.contacts, overlaps.ends);
  exec.end_stage("join overlaps");
  return ends;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
