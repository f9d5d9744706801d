// Cuts lines and rings at the map's edge.
#include <algorithm>
#include <utility>

#include "engine/src/ops/densify/flat/map.h"
#include "kernels/ellipsoid/geodesic_arc.h"
#include "kernels/sphere/arc.h"

namespace geoarc::flat {
namespace {

// Data that was cut at 180 often ends at 180.00000000000006. A second cut would leave a sliver on the far
// side.
Node wrapped(const Map& map, Node node) {
  double& lon = node.at.lon;
  if (std::abs(lon) <= map.east) return node;
  lon = std::abs(lon) < map.east + map.noise() ? std::copysign(map.east, lon)
                                               : std::remainder(lon, 2 * map.east) + 0.0;
  return node;
}

struct SideCrossing {
  Position<double> at;
  double share;  // Of the arc's length.
};

SideCrossing side_on_sphere(const Position<double>& start, const Position<double>& end) {
  const Vec3<Dd<double>> a = unit_vector(start.lon.hi > 0 ? start : end);
  const Vec3<Dd<double>> b = unit_vector(start.lon.hi > 0 ? end : start);
  const Position<double> at = position_of(a * abs(b.y) + b * abs(a.y));
  const double length = degrees_between(start, end).hi;
  return {at, length > 0 ? std::min(degrees_between(start, at).hi / length, 1.0) : 0};
}

SideCrossing side_on_ellipsoid(double flattening, const Position<double>& start,
                               const Position<double>& end) {
  const Spheroid body(flattening);
  const GeodesicArc<double> geodesic(body, start, end);
  const double arc = geodesic.line.arc_at_meridian(true, widen(180.0));
  return {geodesic.line.position(arc), geodesic.fraction_of(geodesic.length_to(arc))};
}

// Where the arc between two consecutive nodes meets 180, with the same bits whichever way it runs.
Node crossing_of_side(const Map& map, const Node& from, const Node& to) {
  const Position<double> start = position(from.at, map.unit);
  const Position<double> end = position(to.at, map.unit);
  const auto [at, share] =
      map.flattening == 0 ? side_on_sphere(start, end) : side_on_ellipsoid(map.flattening, start, end);
  const double last = to.source == from.source ? to.fraction : 1;
  return {{std::copysign(map.east, from.at.lon), angle_in(map.unit, at.lat)},
          from.source,
          from.fraction + share * (last - from.fraction)};
}

// Calls draw(from, to) for each straight edge on the map. A step along a pole has no length, and gives none.
template <class Draw>
void for_each_edge(const Map& map, std::span<const Node> nodes, const Draw& draw) {
  double last_lon = 0;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    Node from = wrapped(map, nodes[i - 1]);
    Node to = wrapped(map, nodes[i]);
    if (map.on_pole(from.at) && map.on_pole(to.at)) continue;
    if (map.on_pole(from.at)) from.at.lon = to.at.lon;
    if (map.on_pole(to.at)) to.at.lon = from.at.lon;
    if (map.on_side(from.at) && map.on_side(to.at)) {
      from.at.lon = to.at.lon = last_lon != 0 ? std::copysign(map.east, last_lon) : from.at.lon;
    } else if (map.on_side(from.at)) {
      from.at.lon = std::copysign(map.east, to.at.lon);
    } else if (map.on_side(to.at)) {
      to.at.lon = std::copysign(map.east, from.at.lon);
    } else if (std::abs(to.at.lon - from.at.lon) > map.east) {
      Node cut = crossing_of_side(map, from, to);
      draw(from, cut);
      cut.at.lon = -cut.at.lon;
      from = cut;
    }
    draw(from, to);
    last_lon = to.at.lon;
  }
}

}  // namespace

bool stays_inside(const Map& map, std::span<const LonLat> line) {
  if (line.size() < 2) return false;
  double last_lon = line.front().lon;
  return std::ranges::all_of(line, [&](const LonLat& at) {
    const double step = at.lon - std::exchange(last_lon, at.lon);
    return std::abs(at.lon) < map.east && !map.on_pole(at) && std::abs(step) <= map.east;
  });
}

void cut_line(const Map& map, std::span<const Node> line, std::vector<Path>& parts) {
  parts.emplace_back();
  for_each_edge(map, line, [&](const Node& from, const Node& to) {
    if (parts.back().empty()) {
      parts.back().push_back(from);
    } else if (const LonLat last = parts.back().back().at; last != from.at) {
      if (!map.on_pole(last) || std::abs(from.at.lon - last.lon) > map.east) parts.emplace_back();
      parts.back().push_back(from);
    }
    parts.back().push_back(to);
  });
  if (!parts.back().empty()) return;
  for (const Node& node : line) parts.back().push_back({wrapped(map, line.front()).at, node.source, 0});
}

std::vector<Path> cut_ring(const Map& map, std::span<const Node> ring) {
  std::vector<Path> pieces;
  for_each_edge(map, ring, [&](const Node& from, const Node& to) {
    if (from.at == to.at || map.along_edge(from.at, to.at)) return;
    if (pieces.empty() || map.on_edge(from.at)) pieces.push_back({from});
    pieces.back().push_back(to);
  });
  return pieces;
}

}  // namespace geoarc::flat
