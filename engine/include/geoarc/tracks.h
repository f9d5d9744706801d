// Joins a table of fixes into tracks.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/memory.h"

namespace geoarc {

// A step that is longer than a limit is no arc: the track goes on in a new part.
struct TrackRules {
  double radius_m = kEarthRadiusM;
  double max_gap_m = std::numeric_limits<double>::infinity();
  double max_gap_time = std::numeric_limits<double>::infinity();  // In the unit of the times.
  int threads = 0;                                                // 0: as many as the process may use.
  double shortest_long_step_m = 0;                                // For find_long_steps().
  std::optional<Ellipsoid> ellipsoid{};  // If given, max_gap_m is a length of geodesics on it.
};

// The offsets of a Lines whose features are tracks.
struct TrackParts {
  BigVector<std::int64_t> part_offsets;
  BigVector<std::int64_t> feature_offsets;
};

struct Tracks : TrackParts {
  BigVector<VertexIndex> order;  // For each vertex of the tracks, its fix.
};

// Fixes with equal ids form a track, and without ids all form one. Tracks are in the order of their first
// appearance. Each is ordered by time if there are times, and otherwise and among equal times as given.
// All arrays are in host memory. Throws UsageError if their sizes differ, and InputError for a time that is
// NaN or, with max_gap_m, a position that is out of range.
Tracks build_tracks(const Points& fixes, std::span<const std::int64_t> ids, std::span<const double> times,
                    const TrackRules& rules = {});

// For lines that are in order already. A time that is NaN makes no gap.
TrackParts break_at_gaps(const Lines& tracks, std::span<const double> times, const TrackRules& rules);

struct LongSteps {
  std::vector<VertexIndex> arcs;  // Ascending.
  double longest_m = 0;
  double suggested_max_gap_m = 0;       // 1, 2 or 5 times a power of ten, and below them all.
  std::size_t other_steps_over_it = 0;  // Usual steps, of faster tracks, at which that gap would break too.
};

// How many steps have each length, in classes under 1% wide. Those of several sets of tracks add up.
struct StepCounts {
  std::vector<std::uint64_t> by_length;

  StepCounts& operator+=(const StepCounts& more);
};

StepCounts count_steps(const Lines& tracks, const TrackRules& rules = {});

// Steps over 20 times a track's usual one, which are likely to be gaps in the record. The usual step is the
// upper quartile of the track's steps or of all tracks' steps, whichever is longer. Steps of no length do not
// count.
LongSteps find_long_steps(const Lines& tracks, const TrackRules& rules = {});

// The same for some of the tracks, given the steps of all.
LongSteps find_long_steps_among(const StepCounts& all, const Lines& tracks, const TrackRules& rules = {});

}  // namespace geoarc
