// The least time that a job's bytes take to move, from rates that are measured in this run.
#pragma once

#include <cstddef>

#include "geoarc/engine.h"

namespace geoarc::bench {

// Each byte of the input is read once, and each of the result written once, by this engine's device.
double floor_s(Engine& engine, std::size_t input_bytes, Memory input_memory, std::size_t result_bytes);

}  // namespace geoarc::bench
