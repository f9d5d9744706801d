// The search for contacts in batches of A, each against tiles of B where B too is larger than memory.
#pragma once

#include <vector>

#include "engine/src/index/operand.h"
#include "engine/src/ops/intersect/jobs.h"

namespace geoarc {

// One batch is searched as one or more pieces, which together give its rows. They come in the order of B.
// On an ellipsoid, the inputs are cut into chords first, and batches and pieces are of those.
// Any further work that may outgrow the batch's memory belongs in end_attempt().
void run_contact_batches(Engine& engine, const IntersectJob& job, const Shares& shares, bool streams,
                         const std::function<void()>& begin_attempt,
                         const std::function<void(Batch&, const IntersectJob& piece)>& search,
                         const std::function<void(Batch&)>& deliver,
                         const std::function<void(Batch&)>& end_attempt = {});

// Calls deliver() with what search(batch, piece) returned for each piece of a batch, and the batch's
// features.
template <class Search, class Deliver>
void contacts_in_batches(Engine& engine, const IntersectJob& job, const Shares& shares, bool streams,
                         const Search& search, const Deliver& deliver) {
  std::vector<std::invoke_result_t<Search, Batch&, const IntersectJob&>> results;
  run_contact_batches(
      engine, job, shares, streams, [&] { results.clear(); },
      [&](Batch& batch, const IntersectJob& piece) { results.push_back(search(batch, piece)); },
      [&](Batch& batch) { deliver(std::exchange(results, {}), batch.features()); });
}

}  // namespace geoarc
