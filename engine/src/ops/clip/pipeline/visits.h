// From the events along the lines to visits, and to the stretches between those.
#pragma once

#include "engine/src/ops/clip/pipeline/clip_events.h"
#include "engine/src/runtime/pipeline/groups.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct Visit {
  std::uint32_t zone;
  std::uint32_t entry, exit;  // Ranks of events. No other visit has either, unless it is a part's end.
};

// Sorted by zone, then along the lines.
Buffer<Visit> find_visits(Executor& exec, const ClipEvents& events);

// For each event, packed(exits, entries) of all visits before it. Exits at a part's end are left out, since
// several visits share that event.
struct VisitCounts {
  const std::uint64_t* before;

  GEOARC_INLINE std::uint32_t entries_before(std::size_t rank) const { return low_half(before[rank]); }
  // How many zones the line is in just before the event.
  GEOARC_INLINE std::uint32_t zones_before(std::size_t rank, const PartEvents& part) const {
    const std::uint64_t in_part = before[rank] - before[part.start];
    return low_half(in_part) - high_half(in_part);
  }
};

// What VisitCounts points to.
Buffer<std::uint64_t> count_visits(Executor& exec, const ClipEvents& events, const Buffer<Visit>& all);

// The stretches in no zone, as visits to zone 0.
Buffer<Visit> find_outside(Executor& exec, const ClipEvents& events, VisitCounts counts);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
