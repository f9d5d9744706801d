// Checks of intersect's arguments and estimates of its work, for every call that searches for contacts.
#pragma once

#include "engine/src/index/operand.h"
#include "engine/src/ops/intersect/jobs.h"

namespace geoarc {

// Throws for unusable lines or options.
Workload checked_workload(const Engine& engine, const IntersectJob& job);

}  // namespace geoarc
