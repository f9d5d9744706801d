// From the stretches that the search found to one contact for each overlap, with its end and length.
#pragma once

#include "kernels/contact/stretch.h"
#include "kernels/executor/executor.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct JoinedOverlaps {
  Buffer<Contact> contacts;
  Buffer<OverlapEnd> ends;
};

JoinedOverlaps join_overlaps(Executor& exec, const LayerPair& layers,
                             std::span<const Buffer<Stretch>> stretches);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
