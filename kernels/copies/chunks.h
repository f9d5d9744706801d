// Content-defined chunking. Lines are cut at vertices that are picked by their coordinates alone, so lines
// that share a path have identical chunks along it, wherever they start and whichever way they run.
#pragma once

#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

GEOARC_INLINE std::uint64_t add_to_hash(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

GEOARC_INLINE std::uint64_t add_to_hash(std::uint64_t hash, const LonLat& vertex) {
  return add_to_hash(add_to_hash(hash, same_bits<std::uint64_t>(vertex.lon)),
                     same_bits<std::uint64_t>(vertex.lat));
}

// A chunk starts at each part's first vertex, and at about one in `1 << spacing_log2` of the others. Those
// have an arc with length on either side, so that no chunk is cut among repeats of a vertex.
GEOARC_INLINE bool starts_chunk(const Line& line, VertexIndex vertex, int spacing_log2) {
  if (vertex == line.first) return true;
  return add_to_hash(1, line.vertices[vertex]) >> (64 - spacing_log2) == 0 && vertex < line.last &&
         line.has_length(vertex - 1) && line.has_length(vertex);
}

// Where a layer's chunks start, as a bit for each vertex.
struct ChunkStarts {
  const std::uint64_t* words;
  const std::uint64_t* chunks_before;  // For each word.

  GEOARC_INLINE std::size_t chunk_of(VertexIndex arc) const {
    return chunks_before[arc / 64] + count_bits(words[arc / 64] << (63 - arc % 64)) - 1;
  }
};

// A chunk is read from its lesser end, so that a reversed copy has the same contents.
struct Chunk {
  std::uint64_t hash;  // Of its contents.
  VertexIndex first, arcs;
  std::uint32_t part;
  bool is_in_a, is_in_b;  // With one layer, it may be in both.
  bool is_read_backward;

  GEOARC_INLINE bool is_on(int side) const { return side == 0 ? is_in_a : is_in_b; }

  // From an arc's place along the part to its place in the contents, or back.
  GEOARC_INLINE VertexIndex turned(VertexIndex nth) const { return is_read_backward ? arcs - 1 - nth : nth; }
};

// What copies of a chunk have in common: its vertices, one more at each end, and their times if those count.
// So they meet the same things, and the bounds of one in a tree hold for all.
class ChunkContents {
 public:
  // `times` may be null. With `by_feature`, only chunks of one feature are copies.
  GEOARC_INLINE ChunkContents(const LinesView& lines, const double* times, bool by_feature,
                              const Chunk& chunk)
      : vertices_(lines.vertices), times_(times) {
    const Line line = lines.line(chunk.part);
    const bool has_before = chunk.first > line.first;
    const bool has_after = chunk.first + chunk.arcs < line.last;
    first_ = chunk.first - (has_before ? 1 : 0);
    last_ = chunk.first + chunk.arcs + (has_after ? 1 : 0);
    // Times rise one way only, and a line that is a point counts by its first arc.
    const LonLat start = vertices_[first_];
    const LonLat end = vertices_[last_];
    is_backward_ = times == nullptr && (has_before || has_after) &&
                   (end.lon < start.lon || (end.lon == start.lon && end.lat < start.lat));
    flags_ = (has_before ? (is_backward_ ? 2 : 1) : 0) | (has_after ? (is_backward_ ? 1 : 2) : 0);
    if (by_feature) flags_ |= std::uint64_t{lines.feature_of(chunk.part)} << 3;
    // A ring's runs have other bounds in time, and the last reaches the time at which the ring starts to
    // move.
    if (times == nullptr || !line.is_ring() || line.is_point()) return;
    flags_ |= 4;
    if (!has_after) ring_start_time_ = same_bits<std::uint64_t>(times[line.first_arc_from(line.first)]);
  }

  GEOARC_INLINE bool is_read_backward() const { return is_backward_; }

  GEOARC_INLINE std::uint64_t hash() const {
    std::uint64_t hash = add_to_hash(flags_, ring_start_time_);
    for (VertexIndex nth = 0; nth <= last_ - first_; ++nth)
      hash += add_to_hash(add_to_hash(add_to_hash(1, nth), time_bits(nth)), vertices_[vertex(nth)]);
    return hash;
  }

  GEOARC_INLINE bool is_copy_of(const ChunkContents& other) const {
    if (flags_ != other.flags_ || ring_start_time_ != other.ring_start_time_ ||
        last_ - first_ != other.last_ - other.first_)
      return false;
    for (VertexIndex nth = 0; nth <= last_ - first_; ++nth) {
      if (!is_identical(vertices_[vertex(nth)], other.vertices_[other.vertex(nth)]) ||
          time_bits(nth) != other.time_bits(nth))
        return false;
    }
    return true;
  }

 private:
  GEOARC_INLINE VertexIndex vertex(VertexIndex nth) const {
    return is_backward_ ? last_ - nth : first_ + nth;
  }
  GEOARC_INLINE std::uint64_t time_bits(VertexIndex nth) const {
    return times_ == nullptr ? 0 : same_bits<std::uint64_t>(times_[vertex(nth)]);
  }

  const LonLat* vertices_;
  const double* times_;
  VertexIndex first_, last_;
  bool is_backward_;
  std::uint64_t flags_;  // Which ends have one more vertex, whether it is in a ring, and the feature.
  std::uint64_t ring_start_time_ = 0;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
