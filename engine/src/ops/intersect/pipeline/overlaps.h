// From the sections that the search found to one contact for each overlap, with its end and length.
#pragma once

#include "engine/src/ops/intersect/pipeline/contact_search.h"
#include "kernels/contact/overlap_section.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct JoinedOverlaps {
  Buffer<Contact> contacts;
  Buffer<OverlapEnd> ends;
};

// `layers` are the query's, as the search had them.
JoinedOverlaps join_overlaps(Executor& exec, const ContactQuery& query, const LayerPair& layers,
                             Positions positions, std::span<const FoundSections> found);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
