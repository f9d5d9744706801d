// Contacts of several pieces or batches as one result.
#pragma once

#include <vector>

#include "engine/src/ops/intersect/jobs.h"

namespace geoarc {

// Batches that follow each other along A. Requires at least one.
Contacts concatenate(Engine& engine, std::vector<Contacts> batches, Memory memory);

// One batch against successive tiles of B, each with its order. Requires at least one.
Contacts merge(Engine& engine, std::vector<Contacts> pieces);

std::size_t bytes_of(Contacts piece);

}  // namespace geoarc
