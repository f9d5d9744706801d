// A layer of lines as kernels see it, and steps along one part that pass over repeated vertices.
#pragma once

#include "kernels/math/bisect.h"
#include "kernels/sphere/position.h"

namespace geoarc {

inline constexpr VertexIndex kNoVertex = 0xffffffff;

// Long series of repeated vertices are passed in blocks of this many arcs, counted from the layer's start.
inline constexpr VertexIndex kBlockArcs = 16;

inline namespace GEOARC_TARGET {

// As stored. Other coordinates may name the same place: see same_point().
GEOARC_INLINE bool is_identical(const LonLat& p, const LonLat& q) { return p.lon == q.lon && p.lat == q.lat; }

// One part of a feature. Requires at least one vertex.
struct Line {
  const LonLat* vertices;  // The whole layer's.
  VertexIndex first, last;
  AngleUnit unit;
  const std::uint64_t* moving_blocks_before = nullptr;  // As in LinesView.

  GEOARC_INLINE Position<double> operator[](VertexIndex vertex) const {
    return position(vertices[vertex], unit);
  }

  // The far end of an arc. A part with one vertex has one arc, which ends where it starts.
  GEOARC_INLINE VertexIndex end_of(VertexIndex arc) const { return min(arc + 1, last); }

  GEOARC_INLINE bool has_length(VertexIndex arc) const {
    return !same_point((*this)[arc], (*this)[end_of(arc)]);
  }
  GEOARC_INLINE bool is_ring() const { return same_point((*this)[first], (*this)[last]); }
  GEOARC_INLINE bool is_point() const { return first_arc_from(first) == kNoVertex; }

  // The neighbouring arcs that have length, round a ring's close too; kNoVertex at an open line's end.
  GEOARC_INLINE VertexIndex arc_after(VertexIndex arc) const {
    const VertexIndex next = first_arc_from(arc + 1);
    return next == kNoVertex && is_ring() ? first_arc_from(first) : next;
  }
  GEOARC_INLINE VertexIndex arc_before(VertexIndex arc) const {
    const VertexIndex previous = last_arc_until(arc);
    return previous == kNoVertex && is_ring() ? last_arc_until(last) : previous;
  }

  GEOARC_INLINE VertexIndex first_arc_from(VertexIndex vertex) const {
    while (vertex < last && !has_length(vertex)) vertex = skip_ahead(vertex + 1);
    return vertex < last ? vertex : kNoVertex;
  }
  GEOARC_INLINE VertexIndex last_arc_until(VertexIndex vertex) const {
    while (vertex > first && !has_length(vertex - 1)) vertex = skip_back(vertex - 1);
    return vertex > first ? vertex - 1 : kNoVertex;
  }

  GEOARC_INLINE bool moves_within(std::size_t first_arc, std::size_t arcs) const {
    for (std::size_t arc = first_arc; arc < min<std::size_t>(first_arc + arcs, last); ++arc) {
      if (has_length(static_cast<VertexIndex>(arc))) return true;
    }
    return false;
  }

 private:
  // From the edge of a block, these pass all the blocks that have no arc with length.
  GEOARC_INLINE VertexIndex skip_ahead(VertexIndex vertex) const {
    if (moving_blocks_before == nullptr || vertex % kBlockArcs != 0) return vertex;
    const std::uint64_t* const here = moving_blocks_before + vertex / kBlockArcs;
    const std::size_t blocks = range_holding(here, (last - vertex) / kBlockArcs + 1, *here);
    return vertex + static_cast<VertexIndex>(blocks) * kBlockArcs;
  }
  GEOARC_INLINE VertexIndex skip_back(VertexIndex vertex) const {
    if (moving_blocks_before == nullptr || vertex % kBlockArcs != 0) return vertex;
    const std::uint64_t moving = moving_blocks_before[vertex / kBlockArcs];
    if (moving == 0) return 0;
    const std::size_t block = range_holding(moving_blocks_before, vertex / kBlockArcs, moving - 1);
    return static_cast<VertexIndex>(block + 1) * kBlockArcs;
  }
};

// In the executor's memory.
struct LinesView {
  const LonLat* vertices;
  const std::int64_t* part_offsets;
  const std::int64_t* feature_offsets;  // Null if each part is a feature.
  std::uint32_t vertex_count, part_count, feature_count;
  AngleUnit unit;
  // For each block, how many earlier ones have an arc with length. Null unless vertices repeat at length.
  const std::uint64_t* moving_blocks_before = nullptr;

  GEOARC_INLINE Line line(std::uint32_t part) const {
    return {vertices, static_cast<VertexIndex>(part_offsets[part]),
            static_cast<VertexIndex>(part_offsets[part + 1] - 1), unit, moving_blocks_before};
  }
  GEOARC_INLINE std::uint32_t part_of(VertexIndex vertex) const {
    return static_cast<std::uint32_t>(range_holding(part_offsets, part_count, vertex));
  }
  GEOARC_INLINE std::uint32_t feature_of(std::uint32_t part) const {
    if (feature_offsets == nullptr) return part;
    return static_cast<std::uint32_t>(range_holding(feature_offsets, feature_count, part));
  }
  // Also for feature_count, where it is the number of vertices.
  GEOARC_INLINE VertexIndex first_vertex_of(std::uint32_t feature) const {
    return static_cast<VertexIndex>(
        part_offsets[feature_offsets == nullptr ? feature : feature_offsets[feature]]);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
