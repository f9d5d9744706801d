// From a planar graph to polygons. A sweep from west to east finds which side of each chain is inside. The
// chains that part inside from outside are then followed round each face.
#include <algorithm>
#include <queue>
#include <set>

#include "engine/src/ops/densify/flat/chains.h"
#include "engine/src/ops/densify/flat/orientation.h"
#include "geoarc/error.h"

namespace geoarc::flat {
namespace {

constexpr std::size_t kNone = SIZE_MAX;

// The exact tests leave no such case, unless coordinates differ by under 1e-150 and their products underflow.
void require_consistent(bool holds) {
  if (!holds) throw InputError("the rings of one feature come too close to be drawn as valid polygons");
}

// By their first nodes, and from south to north where they share one. Chains that are the same become one.
void sort_and_merge(Chains& chains) {
  std::vector<Chain>& all = chains.all;
  std::ranges::sort(all, [&](const Chain& a, const Chain& b) {
    const LonLat& start = chains.at(a.first);
    if (start != chains.at(b.first)) return is_before(start, chains.at(b.first));
    const int turn = orientation(start, chains.at(a.first + 1), chains.at(b.first + 1));
    return turn != 0 ? turn > 0 : a.first < b.first;
  });
  for (std::size_t i = all.size(); i-- > 1;) {
    if (chains.at(all[i].first) == chains.at(all[i - 1].first) &&
        chains.at(all[i].first + 1) == chains.at(all[i - 1].first + 1))
      all[i - 1].polygons ^= std::exchange(all[i].polygons, 0);
  }
  std::erase_if(all, [](const Chain& chain) { return chain.polygons == 0; });
}

// For each chain, the next one to the south of its start, or kNone. That one comes earlier in the order.
std::vector<std::size_t> chains_below(const Chains& chains) {
  const std::vector<Chain>& all = chains.all;
  const auto starts_above = [&](const Chain& later, const Chain& earlier) {
    const LonLat& start = chains.at(later.first);
    const std::size_t segment = chains.segment_at(earlier, start);
    return orientation(chains.at(segment), chains.at(segment + 1), start) >= 0;
  };
  const auto is_below = [&](std::size_t a, std::size_t b) {
    return a < b ? starts_above(all[b], all[a]) : !starts_above(all[a], all[b]);
  };
  std::multiset<std::size_t, decltype(is_below)> on_sweep_line(is_below);
  using Place = decltype(on_sweep_line)::iterator;
  const auto ends_later = [&](Place a, Place b) {
    return is_before(chains.at(all[*b].last), chains.at(all[*a].last));
  };
  std::priority_queue<Place, std::vector<Place>, decltype(ends_later)> by_end(ends_later);
  std::vector<std::size_t> below(all.size());
  for (std::size_t chain = 0; chain < all.size(); ++chain) {
    // A chain mostly goes where the last one ended or began.
    auto hint = on_sweep_line.end();
    for (; !by_end.empty() && !is_before(chains.at(all[chain].first), chains.at(all[*by_end.top()].last));) {
      const Place ended = by_end.top();
      by_end.pop();
      hint = on_sweep_line.erase(ended);
    }
    const Place place = on_sweep_line.insert(hint, chain);
    below[chain] = place == on_sweep_line.begin() ? kNone : *std::prev(place);
    by_end.push(place);
  }
  return below;
}

struct ChainSides {
  PolygonSet above = 0;
  bool is_boundary = false;            // Of the union.
  std::size_t boundary_below = kNone;  // A boundary of the face that is below this chain.
  std::size_t start_junction = kNone;  // Where it starts, with the inside on its left.
  std::size_t next = kNone;            // The chain that follows it round its face.
  std::size_t ring = kNone;

  bool is_reversed() const { return above == 0; }
};

std::vector<ChainSides> find_sides(const Chains& chains) {
  const std::vector<std::size_t> below = chains_below(chains);
  std::vector<ChainSides> sides(below.size());
  for (std::size_t chain = 0; chain < below.size(); ++chain) {
    const ChainSides under = below[chain] == kNone ? ChainSides() : sides[below[chain]];
    sides[chain].above = under.above ^ chains.all[chain].polygons;
    sides[chain].is_boundary = (under.above == 0) != (sides[chain].above == 0);
    sides[chain].boundary_below = under.is_boundary ? below[chain] : under.boundary_below;
  }
  return sides;
}

// A chain that arrives at a junction leads on to the next one clockwise, which bounds the same face. So faces
// that touch at a point stay apart. Returns the number of junctions.
std::size_t link_chains(const Chains& chains, std::vector<ChainSides>& sides) {
  struct End {
    LonLat at;
    std::size_t chain;
    bool is_last;
  };
  std::vector<End> ends;
  for (std::size_t chain = 0; chain < sides.size(); ++chain) {
    if (!sides[chain].is_boundary) continue;
    ends.push_back({chains.at(chains.all[chain].first), chain, false});
    ends.push_back({chains.at(chains.all[chain].last), chain, true});
  }
  // Counterclockwise round each junction, from the south.
  std::ranges::sort(ends, [&](const End& a, const End& b) {
    if (a.at != b.at) return is_before(a.at, b.at);
    if (a.is_last != b.is_last) return b.is_last;
    if (!a.is_last) return a.chain < b.chain;
    return orientation(a.at, chains.at(chains.all[a.chain].last - 1),
                       chains.at(chains.all[b.chain].last - 1)) > 0;
  });
  const auto leaves = [&](const End& end) { return end.is_last == sides[end.chain].is_reversed(); };
  std::size_t junctions = 0;
  for (std::size_t first = 0, end = 0; first < ends.size(); first = end, ++junctions) {
    while (end < ends.size() && ends[end].at == ends[first].at) ++end;
    for (std::size_t i = first, clockwise = end - 1; i < end; clockwise = i++) {
      require_consistent(leaves(ends[i]) != leaves(ends[clockwise]));
      if (leaves(ends[i])) {
        sides[ends[i].chain].start_junction = junctions;
      } else {
        sides[ends[i].chain].next = ends[clockwise].chain;
      }
    }
  }
  return junctions;
}

// A walk round a face passes a junction twice where a hole touches the outer ring or another hole. Each loop
// between two passes is a ring of its own.
std::vector<ChainRing> trace_rings(std::vector<ChainSides>& sides, std::size_t junctions) {
  std::vector<ChainRing> rings;
  ChainRing walk;
  std::vector<std::size_t> passed_at(junctions, kNone);  // The junction's place in `walk`.
  for (std::size_t first = 0; first < sides.size(); ++first) {
    for (std::size_t chain = first; sides[chain].is_boundary && sides[chain].ring == kNone;) {
      passed_at[sides[chain].start_junction] = walk.size();
      walk.push_back({chain, sides[chain].is_reversed()});
      chain = sides[chain].next;
      const std::size_t loop_start = passed_at[sides[chain].start_junction];
      if (loop_start == kNone) continue;
      for (const ChainStep& step : rings.emplace_back(walk.data() + loop_start, walk.data() + walk.size())) {
        sides[step.chain].ring = rings.size() - 1;
        passed_at[sides[step.chain].start_junction] = kNone;
      }
      walk.resize(loop_start);
    }
  }
  return rings;
}

}  // namespace

std::vector<std::vector<ChainRing>> trace_faces(Chains& chains) {
  sort_and_merge(chains);
  std::vector<ChainSides> sides = find_sides(chains);
  std::vector<ChainRing> rings = trace_rings(sides, link_chains(chains, sides));
  // A ring's first chain in the order is the southern of the two at its western tip. An outer ring has the
  // inside above that. A hole has it below, as far as another ring of the same polygon.
  std::vector<std::vector<ChainRing>> polygons;
  std::vector<std::size_t> polygon_of(rings.size(), kNone);
  for (const ChainSides& chain : sides) {
    if (!chain.is_boundary || polygon_of[chain.ring] != kNone) continue;
    require_consistent(!chain.is_reversed() || chain.boundary_below != kNone);
    polygon_of[chain.ring] =
        chain.is_reversed() ? polygon_of[sides[chain.boundary_below].ring] : polygons.size();
    if (!chain.is_reversed()) polygons.emplace_back();
    polygons[polygon_of[chain.ring]].push_back(std::move(rings[chain.ring]));
  }
  return polygons;
}

}  // namespace geoarc::flat
