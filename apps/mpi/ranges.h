// Divides a search among the ranks by ranges of time, or else of latitude.
#pragma once

#include <optional>

#include "engine/src/table/source/raw_layer.h"
#include "engine/src/verbs/common/verb.h"
#include "io/src/read/blocks/team.h"

namespace geoarc::mpi {

using Spans = BigVector<io::VertexSpan>;

// It becomes one with the last span if it starts within that.
inline void add_span(Spans& spans, const io::VertexSpan& span) {
  if (spans.empty() || span.first < spans.back().first || span.first > spans.back().last)
    return spans.push_back(span);
  spans.back().last = std::max(spans.back().last, span.last);
}

// What is within reach of one rank's ranges. The features are in reverse order, so that a search of one input
// tells where each is near to those that were before it.
struct RangeLines {
  struct Origin {
    std::int64_t rank, fid;
    io::VertexSpan span;  // In that rank's layer.
  };

  BigVector<LonLat> vertices;
  BigVector<double> times_s;  // Empty unless the ranges are of time.
  BigVector<std::int64_t> part_offsets{0}, feature_offsets;
  BigVector<Origin> origins;  // For each part.

  auto members() { return std::tie(vertices, times_s, part_offsets, origins); }
};

// All ranks call it, each with its own features. Any two places that are within reach then meet on some rank.
// Nothing, for all, if arcs or the reach are so long that many arcs would go to several.
std::optional<RangeLines> exchange_by_range(const io::Layer& own, const verbs::Reach& reach,
                                            const io::Team& team);

}  // namespace geoarc::mpi
