// Sorts the chunks of a query's lines into sets of copies.
#pragma once

#include "engine/src/ops/intersect/pipeline/contact_query.h"
#include "kernels/copies/chunks.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A side is 0 for A and 1 for B. With one layer, each side has all chunks or those of some parts.
struct CopySetsView {
  struct Set {
    std::uint32_t first[2], end[2];  // Among the members, for each side.
  };

  // A set's chunks on one side. The first is their representative.
  struct Members {
    const Chunk* chunks;
    std::uint32_t count;
  };

  ChunkStarts starts[2];
  std::size_t first_chunk[2];
  const Chunk* chunks;  // In the order of the layers.
  const std::uint32_t* set_of;
  const Set* sets;
  const Chunk* members;

  GEOARC_INLINE std::size_t chunk_of(int side, VertexIndex arc) const {
    return first_chunk[side] + starts[side].chunk_of(arc);
  }

  GEOARC_INLINE Members copies_of(int side, std::size_t chunk) const {
    const Set& set = sets[set_of[chunk]];
    return {members + set.first[side], set.end[side] - set.first[side]};
  }

  GEOARC_INLINE bool is_representative(int side, std::size_t chunk) const {
    const Members copies = copies_of(side, chunk);
    return copies.count != 0 && copies.chunks[0].first == chunks[chunk].first;
  }
};

struct CopySets {
  Buffer<std::uint64_t> start_words[2], chunks_before[2];
  std::size_t first_chunk[2] = {}, chunk_count[2] = {};
  Buffer<Chunk> chunks, members;
  Buffer<std::uint32_t> set_of;
  Buffer<CopySetsView::Set> sets;

  CopySetsView view() const;
};

// Requires layers in one unit, with under 2^32 vertices in all. Nothing if two hashes collide.
std::optional<CopySets> find_copy_sets(Executor& exec, const ContactQuery& query);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
