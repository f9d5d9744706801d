#include "geoarc/index.h"

#include "engine/src/workloads.h"

namespace geoarc {

Index::Index(Engine& engine, const Lines& lines) {
  // An index is kept for many queries, so it belongs where they would run fastest.
  constexpr double kQueries = 10;
  Workload workload;
  add_operand(workload, engine, lines);
  workload.thread_seconds *= kQueries;
  Engine::State& owner = engine.state();
  state_ = owner.run(workload, [&](auto& exec) {
    return std::make_shared<const State>(
        State{lines, owner.id(), owner.running_on(), run_index(exec, lines)});
  });
}

const Lines& Index::lines() const { return state_->lines; }

}  // namespace geoarc
