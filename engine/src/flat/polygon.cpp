// Decides which side of each ring is inside, and which polygons need joining along the map's edge.
#include <algorithm>
#include <iterator>

#include "engine/src/flat/map.h"

namespace geoarc::flat {
namespace {

constexpr double kHemisphere = 2 * std::numbers::pi;

// Whether a flat map shows the ring, as it was given, round more than a hemisphere.
bool is_ocean(const Map& map, const Path& ring) {
  Path given;
  std::ranges::copy_if(ring, std::back_inserter(given), [](const Node& node) { return node.fraction == 0; });
  const auto jumps = [&](const Node& from, const Node& to) {
    return std::abs(to.at.lon - from.at.lon) > map.east && !(map.on_pole(from.at) && map.on_pole(to.at));
  };
  return std::ranges::adjacent_find(given, jumps) == given.end() &&
         std::abs(signed_area(map, given)) > kHemisphere;
}

// Clear of the map's edge, and too narrow to hold a hemisphere.
bool is_plain(const Map& map, const Path& ring) {
  const auto [west, east] = std::ranges::minmax(ring, {}, [](const Node& node) { return node.at.lon; });
  return east.at.lon - west.at.lon < map.east && west.at.lon > -map.east && east.at.lon < map.east &&
         std::ranges::none_of(ring, [&](const Node& node) { return map.on_pole(node.at); });
}

bool encloses_corner(const Map& map, const Path& ring, const std::vector<Path>& pieces) {
  if (is_plain(map, ring)) return false;
  double without_corner = 0;
  for (const Polygon& polygon : nest_rings(map, join_pieces(map, pieces, false, ring.front()))) {
    for (const Path& part : polygon) without_corner += signed_area(map, part);
  }
  return (without_corner > kHemisphere) != is_ocean(map, ring);
}

}  // namespace

double signed_area(const Map& map, std::span<const Node> ring) {
  const double radians = std::numbers::pi / map.east;
  // Measured from the first vertex's parallel, so that a tiny ring keeps its sign.
  const double base = ring.empty() ? 0 : ring.front().at.lat * radians;
  double area = 0;
  for (std::size_t i = 1; i < ring.size(); ++i) {
    const LonLat& from = ring[i - 1].at;
    const LonLat& to = ring[i].at;
    const double half_rise = (to.lat - from.lat) * radians / 2;
    const double mean_sine =
        std::sin(from.lat * radians + half_rise) * (half_rise == 0 ? 1 : std::sin(half_rise) / half_rise);
    area -= (to.lon - from.lon) * radians * (mean_sine - std::sin(base));
  }
  return area;
}

std::vector<Polygon> cut_polygon(const Map& map, std::span<const Path> rings) {
  if (rings.empty()) return {};
  if (std::ranges::all_of(rings, [&](const Path& ring) { return is_plain(map, ring); })) {
    return {Polygon(rings.begin(), rings.end())};
  }
  std::vector<Path> pieces;
  bool holds_corner = false;
  for (const Path& ring : rings) {
    std::vector<Path> of_ring = cut_ring(map, ring);
    holds_corner = holds_corner != encloses_corner(map, ring, of_ring);
    std::ranges::move(of_ring, std::back_inserter(pieces));
  }
  return nest_rings(map, join_pieces(map, std::move(pieces), holds_corner, rings.front().front()));
}

}  // namespace geoarc::flat
