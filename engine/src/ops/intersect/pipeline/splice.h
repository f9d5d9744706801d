// Undoes the cuts that kept the walks along overlaps short.
#pragma once

#include "kernels/contact/overlap_section.h"
#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A search that prunes by time may find only some of an overlap's sections. Returns the others.
Buffer<OverlapSection> missing_sections(Executor& exec, const LayerPair& layers,
                                        std::span<const Buffer<OverlapSection>> cut);

// Joins sections end to end. Adds those that are then whole overlaps to `whole`, and returns those that are
// still cut at a ring's close.
Buffer<OverlapSection> splice_sections(Executor& exec, std::span<const Buffer<OverlapSection>> cut,
                                       Queue<Leg>& whole);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
