#include "geoarc/intersect.h"

#include "engine/src/workloads.h"

namespace geoarc {
namespace {

Contacts rows_of(Engine& engine, const IntersectJob& job) {
  return engine.state().run(checked_workload(engine, job),
                            [&](auto& exec) { return run_intersect(exec, job); });
}

ContactCounts counts_of(Engine& engine, const IntersectJob& job) {
  return engine.state().run(checked_workload(engine, job),
                            [&](auto& exec) { return run_count_contacts(exec, job); });
}

}  // namespace

Contacts intersect(Engine& engine, const Operand& a, const Operand& b, const IntersectOptions& options) {
  return rows_of(engine, {a, &b, options});
}

Contacts intersect(Engine& engine, const Operand& a, const IntersectOptions& options) {
  return rows_of(engine, {a, nullptr, options});
}

ContactCounts count_contacts(Engine& engine, const Operand& a, const Operand& b,
                             const IntersectOptions& options) {
  return counts_of(engine, {a, &b, options});
}

ContactCounts count_contacts(Engine& engine, const Operand& a, const IntersectOptions& options) {
  return counts_of(engine, {a, nullptr, options});
}

}  // namespace geoarc
