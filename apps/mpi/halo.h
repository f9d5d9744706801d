// For a job that compares one input with itself, without any rank holding all of it. Each rank owns some
// features and finds their rows. For that it needs a halo: the stretches of later features that they meet.
//
// To find the halos, the input is cut into ranges of time, or else of latitude. Each arc goes to the ranks
// that search the ranges within its reach, and they tell its owner who needs it.
#pragma once

#include <optional>

#include "apps/mpi/shares.h"
#include "engine/src/verbs/common/verb.h"
#include "io/src/read/blocks/block_reader.h"

namespace geoarc::mpi {

struct OwnFeatures {
  io::Layer layer;    // With the halo among them, in the order of the input.
  Schedule schedule;  // This rank's shares are ranges of that layer's features.
};

// All ranks call it. Nothing, for all, if the ranges would have too many arcs in common to be worth it.
std::optional<OwnFeatures> read_with_halo(io::BlockReader& blocks, const io::Team& team, Engine& engine,
                                          const Sphere& sphere, const verbs::Reach& reach);

}  // namespace geoarc::mpi
