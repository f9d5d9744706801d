// The search of a rank's ranges, which tells which rank needs which stretches of another's features.
#pragma once

#include "apps/mpi/ranges.h"

namespace geoarc::mpi {

// All ranks call it. For each rank, the spans of `own` that are in its halo, ascending. Those are enough to
// give the rows that the whole features would.
std::vector<Spans> find_halos(Engine& engine, const RangeLines& searched, const io::Layer& own,
                              const Sphere& sphere, const verbs::Reach& reach, const io::Team& team);

}  // namespace geoarc::mpi
