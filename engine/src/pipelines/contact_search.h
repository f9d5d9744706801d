// The search for contacts, which hands them over in batches, unsorted: to be collected, counted or binned.
#pragma once

#include <functional>
#include <optional>

#include "engine/src/jobs.h"
#include "engine/src/pipelines/tree.h"
#include "kernels/contact/records.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Called from several threads at once, each with a worker of its own.
using ContactSink = std::function<void(Executor& worker, const Buffer<Contact>& batch)>;

// Whether the sink reads a crossing's `at` and `order`, which take a third of its time, and overlaps' ends.
enum class Positions : std::uint8_t { kNeeded, kUnused };

// A job's inputs, checked and indexed.
struct ContactQuery {
  IntersectOptions options;
  Buffer<const double> a_times, b_times;  // Empty without max_dt.
  IndexedLines a;
  std::optional<IndexedLines> b;
  bool a_is_part_of_b = false;  // One layer, where A's tree has only some of its features.

  ContactQuery(Executor& exec, const IntersectJob& job);
  ContactQuery(const IndexedLines& first, std::optional<IndexedLines> second, const IntersectOptions& wanted)
      : options(wanted), a(first), b(std::move(second)) {}

  LayerPair layers() const {
    return {a.layer.view(), (b ? *b : a).layer.view(), !b || a_is_part_of_b, options.sphere.unit};
  }
};

// Returns the ends of the overlaps, which their contacts point into. Uses up the query's trees.
Buffer<OverlapEnd> find_contacts(Executor& exec, ContactQuery& query, Positions positions,
                                 const ContactSink& sink);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
