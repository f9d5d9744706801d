// The boundaries of one feature's polygons as a planar graph, from which valid polygons are traced.
#pragma once

#include <cstdint>

#include "engine/src/ops/densify/flat/map.h"

namespace geoarc::flat {

// A set of polygons, as the exclusive or of a pseudo-random number for each (Zobrist's hashing). Crossing a
// boundary toggles its polygon in the set. A set that is not empty has one chance in 2^64 of being 0.
using PolygonSet = std::uint64_t;

// A polygon goes by the number of its first ring. The mixing is that of SplitMix64.
inline PolygonSet set_of(std::size_t polygon) {
  std::uint64_t bits = (polygon + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// A monotone chain: a stretch of boundary whose nodes ascend by is_before(), so it cannot meet itself.
struct Chain {
  std::size_t first, last;  // Among Chains::nodes.
  PolygonSet polygons;      // Those that it bounds.
  std::size_t ring;         // The one that it came from.
};

struct Chains {
  Path nodes;
  std::vector<Chain> all;

  const LonLat& at(std::size_t node) const { return nodes[node].at; }

  // The node at which the chain's segment that spans this point starts, or else its nearest segment.
  std::size_t segment_at(const Chain& chain, const LonLat& point) const;

  // Adds the chains of a path, and drops its repeated nodes.
  void add(std::span<const Node> path, PolygonSet polygons, std::size_t ring);
};

// Cuts the chains wherever they meet, until any two share only ends or are the same single segment. Returns
// whether any crossed. Throws InputError if that would add more vertices than `most_added`.
bool cut_at_contacts(const Map& map, Chains& chains, std::size_t most_added);

// A ring as its chains in turn. Each has the inside on its left, and is reversed if that is its south.
struct ChainStep {
  std::size_t chain;
  bool is_reversed;
};
using ChainRing = std::vector<ChainStep>;

// The polygons that cover what any of the given ones holds, even-odd, each with its outer ring first. They
// are valid by the OGC's rules. Requires cut chains, which it sorts, and merges where they are the same.
std::vector<std::vector<ChainRing>> trace_faces(Chains& chains);

}  // namespace geoarc::flat
