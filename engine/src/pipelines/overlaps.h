// From the stretches that the search found to one contact for each overlap, with its end and length.
#pragma once

#include "engine/src/pipelines/contact_search.h"
#include "kernels/contact/stretch.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct JoinedOverlaps {
  Buffer<Contact> contacts;
  Buffer<OverlapEnd> ends;
};

// Throws if contacts cannot point to so many.
Buffer<OverlapEnd> allocate_overlap_ends(Executor& exec, std::size_t count);

JoinedOverlaps join_overlaps(Executor& exec, const ContactQuery& query, Positions positions,
                             std::span<const Stretches> found);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
