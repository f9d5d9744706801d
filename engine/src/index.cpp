#include "geoarc/index.h"

#include <string>

#include "engine/src/workloads.h"
#include "geoarc/error.h"

namespace geoarc {

Index make_index(Engine::State& engine, const Workload& workload, const IndexJob& job) {
  if (std::max({job.lines.vertices.size(), job.lines.part_count(), job.lines.feature_count()}) >
      kMaxVertices) {
    throw InputError("an index holds at most " + std::to_string(kMaxVertices) +
                     " vertices, parts or features");
  }
  return Index(engine.run(workload, [&](auto& exec) {
    return std::make_shared<const Index::State>(
        Index::State{job.lines, engine.id(), engine.running_on(), run_index(exec, job)});
  }));
}

Index::Index(Engine& engine, const Lines& lines) {
  // An index is kept for many queries, so it belongs where they would run fastest.
  constexpr double kQueries = 10;
  Workload workload;
  add_operand(workload, engine, lines);
  workload.thread_seconds *= kQueries;
  *this = make_index(engine.state(), workload, {lines, 0, true});
}

const Lines& Index::lines() const { return state_->lines; }

}  // namespace geoarc
