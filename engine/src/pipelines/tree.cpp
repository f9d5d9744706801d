#include "engine/src/pipelines/tree.h"

#include "engine/src/jobs.h"
#include "geoarc/error.h"
#include "kernels/index/fit_slab.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

std::uint32_t families_for(std::uint32_t nodes) { return static_cast<std::uint32_t>(ceil_div(nodes, 8)); }

// Every lane of every family of a level. The spare lanes of its last family stand for its last node.
struct LevelLanes {
  Tree::Level level;

  std::size_t size() const { return std::size_t{8} * families_for(level.nodes); }
  GEOARC_INLINE std::uint32_t family(std::size_t i) const {
    return level.first_family + static_cast<std::uint32_t>(i / 8);
  }
  GEOARC_INLINE std::uint32_t node(std::size_t i) const {
    return min(static_cast<std::uint32_t>(i), level.nodes - 1);
  }
  static GEOARC_INLINE int lane(std::size_t i) { return static_cast<int>(i % 8); }
};

// An overlap that starts at a run's last vertex has the time at which the line leaves there. That may be
// after a long stay, or at a ring's start.
GEOARC_INLINE TimeSpans times_of(const LinesView& lines, const Times& times, const Run& run) {
  const VertexIndex next = lines.line(run.part).arc_after(run.first + max(run.vertices, 2U) - 2);
  const Octet<double> leaving = times.values[next != kNoVertex ? next : run.first];
  return {min(times.of(run), leaving), max(times.of(run), leaving)};
}

}  // namespace

Tree::Tree(Executor& exec, const Layer& layer, const Times& times, const WantedRuns& wanted) {
  const Runs runs(exec, layer, times, wanted);
  exec.end_stage("bound runs");
  if (runs.size() == 0) return;
  levels_ = {{0, static_cast<std::uint32_t>(runs.size())}};
  do {
    const Level below = levels_.back();
    levels_.push_back({below.first_family + families_for(below.nodes), families_for(below.nodes)});
  } while (levels_.back().nodes > 1);
  const std::size_t families = std::size_t{levels_.back().first_family} + 1;
  if (8 * families > UINT32_MAX)
    throw InputError("a layer has too many long arcs to index: the limit is 3.7 billion");
  runs_ = exec.allocate<Run>(runs.size());
  families_ = exec.allocate<Family>(families);
  runs.sort_into(exec, runs_.data(), families_.data());
  enclose_boxes(exec);
  if (times.values != nullptr) add_times(exec, layer.view(), times);
  exec.end_stage("sort into tree");
}

TreeView Tree::view() const {
  return {runs_.data(),
          families_.data(),
          slabs_.data(),
          times_.data(),
          8 * levels_[1].first_family,
          8 * levels_.back().first_family};
}

Tree::Nodes Tree::top_nodes(std::uint32_t at_most) const {
  std::size_t level = 1;
  while (levels_[level].nodes > std::max(at_most, 1U)) ++level;
  return {8 * levels_[level].first_family, levels_[level].nodes};
}

void Tree::enclose_boxes(Executor& exec) {
  Family* const families = families_.data();
  const std::size_t runs = runs_.size();
  exec.for_each(
      LevelLanes{levels_[0]}.size() - runs, GEOARC_LAMBDA(std::size_t spare) {
        families[runs / 8].set(LevelLanes::lane(runs + spare), empty_box(), 0, 0);
      });
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    const LevelLanes lanes{levels_[level]};
    const std::uint32_t below = levels_[level - 1].first_family;
    exec.for_each(
        lanes.size(), GEOARC_LAMBDA(std::size_t i) {
          const std::uint32_t children = below + lanes.node(i);
          const Box box = enclose(families[children].boxes);
          families[lanes.family(i)].set(LevelLanes::lane(i), i == lanes.node(i) ? box : empty_box(),
                                        size_of(box), children);
        });
  }
}

Tree Tree::only_parts(Executor& exec, const bool* kept) const {
  Tree tree = *this;
  tree.families_ = exec.allocate<Family>(families_.size());
  Family* const families = tree.families_.data();
  const Run* const runs = runs_.data();
  exec.copy(families_.data(), families_.size(), families);
  exec.for_each(
      runs_.size(), GEOARC_LAMBDA(std::size_t i) {
        if (!kept[runs[i].part]) families[i / 8].set(LevelLanes::lane(i), empty_box(), 0, 0);
      });
  tree.enclose_boxes(exec);
  return tree;
}

void Tree::add_times(Executor& exec, const LinesView& lines, const Times& times) {
  times_ = exec.allocate<TimeSpans>(families_.size());
  TimeSpans* const spans = times_.data();
  const Run* const runs = runs_.data();
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const LevelLanes lanes{levels_[level]};
    const std::uint32_t below = level == 0 ? 0 : levels_[level - 1].first_family;
    exec.for_each(
        lanes.size(), GEOARC_LAMBDA(std::size_t i) {
          const std::uint32_t node = lanes.node(i);
          const TimeSpans inner = level == 0 ? times_of(lines, times, runs[node]) : spans[below + node];
          spans[lanes.family(i)].from.set(LevelLanes::lane(i), least(inner.from));
          spans[lanes.family(i)].until.set(LevelLanes::lane(i), greatest(inner.until));
        });
  }
}

void Tree::add_slabs(Executor& exec, const LinesView& lines) {
  if (empty() || has_slabs()) return;
  slabs_ = exec.allocate<Slabs>(families_.size());
  Slabs* const slabs = slabs_.data();
  const Run* const runs = runs_.data();
  const LevelLanes leaves{levels_[0]};
  exec.for_each(
      leaves.size() / kLanes,
      GEOARC_LAMBDA(std::size_t group) {
        const std::size_t first = group * kLanes;
        LaneRuns some;
        for (int i = 0; i < kLanes; ++i) some.set(i, runs[leaves.node(first + i)]);
        store_slabs(slabs[first / 8], LevelLanes::lane(first), slabs_of_runs(lines, some));
      },
      kHeavyGrain);
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    const LevelLanes lanes{levels_[level]};
    const Slabs* const below = slabs + levels_[level - 1].first_family;
    exec.for_each(
        lanes.size() / kLanes,
        GEOARC_LAMBDA(std::size_t group) {
          const std::size_t first = group * kLanes;
          const auto children = [&](int i) -> const Slabs& { return below[lanes.node(first + i)]; };
          store_slabs(slabs[lanes.family(first)], LevelLanes::lane(first), slabs_of_nodes(children));
        },
        kHeavyGrain);
  }
  exec.end_stage("fit slabs");
}

WantedRuns runs_near(const Executor& exec, const Tree& other, const Lines& lines) {
  constexpr std::size_t kFewVertices = 1024;
  if (other.empty() || lines.vertices.size() < std::min(kFewVertices, exec.batch_size())) return {};
  return {.near = other.view()};
}

IndexedLines indexed(Executor& exec, const Operand& operand, int input, const WantedRuns& wanted) {
  if (const Index* index = operand.index()) {
    const IndexJob& job = index->state().job;
    Index::State::Copy& copy = index->state().on(Executor::kDevice);
    if (!copy.is_made) {
      const auto made = std::make_shared<IndexedLines>(indexed(exec, job.lines, job.input));
      if (job.with_slabs) made->tree.add_slabs(exec, made->layer.view());
      exec.wait();
      copy.indexed = made;
      copy.is_made = true;
    }
    return *static_cast<const IndexedLines*>(copy.indexed.get());
  }
  Layer layer(exec, operand.lines(), input);
  layer.index_repeats(exec);
  return {layer, Tree(exec, layer, {}, wanted)};
}

}  // namespace GEOARC_TARGET

template <class Exec>
void run_index(Exec& exec, const Index& index) {
  indexed(exec, index, 0);
}

template void run_index(Executor&, const Index&);

}  // namespace geoarc
