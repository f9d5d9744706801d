// Checks of intersect's arguments and estimates of its work, for every call that searches for contacts.
#pragma once

#include "engine/src/jobs.h"
#include "engine/src/state.h"

namespace geoarc {

// In radians, from a sample of arcs. 0 if they are few, or on the GPU.
double rough_length(const Lines& lines);

// Adds the work of indexing, or binds the call to the device of a kept index. Throws for unusable lines.
void add_operand(Workload& workload, const Engine& engine, const Operand& operand);

// Throws for unusable lines or options.
Workload checked_workload(const Engine& engine, const IntersectJob& job);

}  // namespace geoarc
