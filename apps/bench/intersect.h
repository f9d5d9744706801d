// What the intersect jobs share with their peer.
#pragma once

#include <cstdint>
#include <span>

#include "job.h"

namespace geoarc::bench {

// How many of these pairs of arcs cross clear of all four ends. S2 rounds its input to unit vectors and has
// its own rule at vertices, so these are the crossings that it and geoarc must both find.
double count_clear_crossings(const Trial& trial, std::span<const std::int64_t> a,
                             std::span<const std::int64_t> b);

enum class S2Index : std::uint8_t {
  kWhole,     // Built on one thread, as S2 does.
  kSplit,     // One for each thread's share of the vertices.
  kPrebuilt,  // Whole, and not timed.
};

// Crossings inside arcs, with their positions, unsorted. All threads query the index of input `indexed`.
Outcome intersect_with_s2(Trial& trial, std::size_t indexed, S2Index kind);

}  // namespace geoarc::bench
