// The search for contacts, which hands them over in batches, unsorted: to be collected, counted or binned.
#pragma once

#include <functional>

#include "engine/src/ops/intersect/pipeline/contact_query.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Called from several threads at once, each with a worker of its own.
using ContactSink = std::function<void(Executor& worker, const Buffer<Contact>& batch)>;

// Whether the sink reads a crossing's `at` and `order`, which take a third of its time, and overlaps' ends.
// With kOfOverlapEnds it reads only the ends.
enum class Positions : std::uint8_t { kNeeded, kOfOverlapEnds, kUnused };

// Returns the ends of the overlaps, which their contacts point into. Uses up the query's trees.
// On an ellipsoid the contacts are those of the geodesics, with the vertex numbers of the whole inputs.
Buffer<OverlapEnd> find_contacts(Executor& exec, ContactQuery& query, Positions positions,
                                 const ContactSink& sink);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
