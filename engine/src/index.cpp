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
  // NOLINTNEXTLINE(modernize-make-shared): it is an aggregate that cannot move.
  Index index(std::shared_ptr<const Index::State>(new Index::State{job, engine.id()}));
  engine.run(workload, [&](auto& exec) { run_index(exec, index); });
  return index;
}

bool bring_index(Engine::State& engine, const Index& index, Device device) {
  Index::State::Copy& copy = index.state().on(device);
  try {
    if (!copy.is_made)
      engine.run({.bound_to = device, .continues = true}, [&](auto& exec) { run_index(exec, index); });
  } catch (const GpuFull&) {
    copy.did_not_fit = true;
  }
  return copy.is_made;
}

Index::Index(Engine& engine, const Lines& lines) {
  Workload workload;
  add_operand(workload, engine, lines);
  *this = make_index(engine.state(), workload, {lines, 0, true});
}

const Lines& Index::lines() const { return state_->job.lines; }

}  // namespace geoarc
