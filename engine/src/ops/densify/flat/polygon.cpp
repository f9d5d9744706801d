// Lays one feature's rings on the map, closes its polygons along the map's edge, and makes the whole valid.
#include <algorithm>
#include <array>
#include <tuple>

#include "engine/src/ops/densify/flat/chains.h"

namespace geoarc::flat {
namespace {

// Data from -30.1 to 329.9 has a seam, but 329.9 - 360 is not the double -30.1. This gives both sides one
// longitude.
void align_seam(const Map& map, std::vector<DenseRing>& rings) {
  double west = HUGE_VAL;
  double east = -HUGE_VAL;
  for (const DenseRing& ring : rings) {
    for (const Node& node : ring.nodes) {
      if (node.fraction != 0) continue;
      west = std::min(west, node.at.lon);
      east = std::max(east, node.at.lon);
    }
  }
  const bool is_at_map_side = std::max(-west, east) <= map.east + 2 * map.noise();
  if (is_at_map_side || std::abs(east - west - 2 * map.east) > map.noise()) return;
  for (DenseRing& ring : rings) {
    for (Node& node : ring.nodes) {
      if (std::min(std::abs(node.at.lon - west), std::abs(node.at.lon - east)) <= map.noise())
        node.at.lon = -west < east ? west : east;
    }
  }
}

// Whether the ring encloses the map's south-western corner. The pieces give every place a winding number,
// counted from 0 at that corner. Its integral differs from the ring's area by as many whole spheres as the
// ring winds round the corner, so rounding errors cannot change the answer.
bool encloses_corner(const Map& map, const DenseRing& ring, const std::vector<Path>& pieces) {
  constexpr double kPi = std::numbers::pi;
  const double radians = kPi / map.east;
  // A piece that ends on the map's bottom adds 1 at all longitudes to its east.
  const auto area_east_of = [&](const Node& end) {
    return end.at.lat == -map.north ? 2 * (kPi - end.at.lon * radians) : 0;
  };
  double area = 0;
  for (const Path& piece : pieces) {
    area += area_east_of(piece.back()) - area_east_of(piece.front());
    double from = std::tan(piece.front().at.lat * radians / 2);
    for (std::size_t i = 1; i < piece.size(); ++i) {
      // A step to the east adds 1 between its arc and the map's top.
      const double east = (piece[i].at.lon - piece[i - 1].at.lon) * radians;
      const double to = std::tan(piece[i].at.lat * radians / 2);
      area += east - 2 * std::atan2(std::sin(east / 2) * (from + to), std::cos(east / 2) * (1 + from * to));
      from = to;
    }
  }
  return (std::lround((ring.side.area_sr - area) / (4 * kPi)) % 2 != 0) != ring.side.is_inverted;
}

// A place on the map's edge, in order counterclockwise from its south-western corner.
struct EdgePlace {
  int side;  // The bottom is 0.
  double along;
  Node node;
};

EdgePlace place_on_edge(const Map& map, const Node& node) {
  const LonLat& at = node.at;
  if (map.on_pole(at)) return at.lat < 0 ? EdgePlace{0, at.lon, node} : EdgePlace{2, -at.lon, node};
  return at.lon > 0 ? EdgePlace{1, at.lat, node} : EdgePlace{3, -at.lat, node};
}

// Side 4 is the bottom again.
Path along_edge(const Map& map, const EdgePlace& from, const EdgePlace& to) {
  constexpr std::array<LonLat, 4> kSideStarts = {{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  Path path{from.node};
  const auto add = [&](const Node& node) {
    const LonLat last = path.back().at;
    // Read as an arc, a step from pole to pole would be undefined.
    if (std::abs(node.at.lat - last.lat) > 0.99 * map.east)
      path.push_back({{last.lon, 0}, from.node.source, from.node.fraction});
    path.push_back(node);
  };
  for (int side = from.side + 1; side <= to.side; ++side) {
    const LonLat& sign = kSideStarts[side % 4];
    add({{sign.lon * map.east, sign.lat * map.north}, from.node.source, from.node.fraction});
  }
  add(to.node);
  return path;
}

// Adds the boundary of one polygon, whose first ring has the number `shell`. The map's edge changes between
// inside and outside wherever a piece of a ring ends on it.
void add_polygon(const Map& map, std::span<const DenseRing> rings, std::size_t shell, Chains& chains) {
  std::vector<EdgePlace> ends;
  bool holds_corner = false;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    if (rings[i].stays_inside) {
      chains.add(rings[i].nodes, set_of(shell), shell + i);
      holds_corner ^= rings[i].side.is_inverted;
      continue;
    }
    const std::vector<Path> pieces = cut_ring(map, rings[i].nodes);
    holds_corner ^= encloses_corner(map, rings[i], pieces);
    for (const Path& piece : pieces) {
      chains.add(piece, set_of(shell), shell + i);
      for (const Node& end : {piece.front(), piece.back()}) {
        if (map.on_edge(end.at)) ends.push_back(place_on_edge(map, end));
      }
    }
  }
  std::ranges::stable_sort(ends, {}, [](const EdgePlace& end) { return std::tie(end.side, end.along); });
  if (holds_corner) {
    const Node beside = ends.empty() ? rings.front().nodes.front() : ends.back().node;
    const Node corner{{-map.east, -map.north}, beside.source, beside.fraction};
    ends.insert(ends.begin(), {0, -map.east, corner});
    ends.push_back({4, -map.east, corner});
  }
  for (std::size_t i = 1; i < ends.size(); i += 2)
    chains.add(along_edge(map, ends[i - 1], ends[i]), set_of(shell), shell);
}

// Whether the faces have just the given rings, each in its own polygon and role.
bool are_given_rings(const Chains& chains, const std::vector<std::vector<ChainRing>>& faces,
                     std::size_t chain_count, std::size_t ring_count) {
  std::vector<bool> is_traced(ring_count);
  for (const std::vector<ChainRing>& face : faces) {
    const PolygonSet polygon = set_of(chains.all[face.front().front().chain].ring);
    for (const ChainRing& ring : face) {
      const std::size_t given = chains.all[ring.front().chain].ring;
      const auto is_given = [&](const ChainStep& step) {
        return chains.all[step.chain].ring == given && chains.all[step.chain].polygons == polygon;
      };
      if (is_traced[given] || !std::ranges::all_of(ring, is_given)) return false;
      is_traced[given] = true;
      chain_count -= ring.size();
      --ring_count;
    }
  }
  return chain_count == 0 && ring_count == 0;
}

Path nodes_of(const Chains& chains, const ChainRing& ring) {
  Path path;
  for (const ChainStep& step : ring) {
    const Chain& chain = chains.all[step.chain];
    for (std::size_t i = 0; i < chain.last - chain.first; ++i)
      path.push_back(chains.nodes[step.is_reversed ? chain.last - i : chain.first + i]);
  }
  path.push_back(path.front());
  return path;
}

}  // namespace

std::optional<std::vector<Polygon>> redraw_feature(const Map& map, std::vector<DenseRing> rings,
                                                   std::size_t most_added) {
  const bool is_on_map = std::ranges::all_of(
      rings, [](const DenseRing& ring) { return ring.stays_inside && !ring.side.is_inverted; });
  if (!is_on_map) align_seam(map, rings);
  Chains chains;
  for (std::size_t first = 0, end = 1; first < rings.size(); first = end++) {
    while (end < rings.size() && !rings[end].starts_polygon) ++end;
    add_polygon(map, std::span(rings).subspan(first, end - first), first, chains);
  }
  const bool any_crossed = cut_at_contacts(map, chains, most_added);
  const std::size_t chain_count = chains.all.size();
  const std::vector<std::vector<ChainRing>> faces = trace_faces(chains);
  if (is_on_map && !any_crossed && are_given_rings(chains, faces, chain_count, rings.size()))
    return std::nullopt;
  std::vector<Polygon> polygons;
  for (const std::vector<ChainRing>& face : faces) {
    Polygon& polygon = polygons.emplace_back();
    for (const ChainRing& ring : face) polygon.push_back(nodes_of(chains, ring));
  }
  return polygons;
}

}  // namespace geoarc::flat
