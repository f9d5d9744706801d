// Undoes the cuts that kept the walks along overlaps short.
#pragma once

#include "kernels/contact/stretch.h"
#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A search that prunes by time may find only some of an overlap's stretches. Returns the others.
Buffer<Stretch> missing_stretches(Executor& exec, const LayerPair& layers,
                                  std::span<const Buffer<Stretch>> cut);

// Joins stretches end to end. Adds those that are then whole overlaps to `whole`, and returns those that are
// still cut at a ring's close.
Buffer<Stretch> splice_stretches(Executor& exec, std::span<const Buffer<Stretch>> cut, Queue<Leg>& whole);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
