// The rectangle of a flat map, and paths on it. This is host code, the same for every back end.
#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::flat {

struct Node {
  LonLat at;
  VertexIndex source;
  double fraction;
};

using Path = std::vector<Node>;
using Polygon = std::vector<Path>;  // Closed rings, the outer one first.

struct Map {
  explicit Map(AngleUnit angle_unit)
      : unit(angle_unit), east(unit == AngleUnit::kDegrees ? 180 : std::numbers::pi), north(east / 2) {}

  bool on_side(const LonLat& point) const { return std::abs(point.lon) == east; }
  bool on_pole(const LonLat& point) const { return std::abs(point.lat) == north; }
  bool on_edge(const LonLat& point) const { return on_side(point) || on_pole(point); }
  bool along_edge(const LonLat& from, const LonLat& to) const {
    return (on_side(from) && from.lon == to.lon) || (on_pole(from) && from.lat == to.lat);
  }

  AngleUnit unit;
  double east, north;
};

// Whether a line has an edge and keeps off the map's own, so that cut_line() would leave it as it is.
bool stays_inside(const Map& map, std::span<const LonLat> line);

// Appends the parts of a densified line, which is cut where it leaves the map.
void cut_line(const Map& map, std::span<const Node> line, std::vector<Path>& parts);

// The pieces of a densified ring that run through the map's inside. Only their ends may be on its edge.
std::vector<Path> cut_ring(const Map& map, std::span<const Node> ring);

// The polygons that show what these densified rings enclose, even-odd. Requires closed rings.
std::vector<Polygon> cut_polygon(const Map& map, std::span<const Path> rings);

// Joins pieces into simple closed rings, along the map's edge where they end on it. Inside and outside
// alternate there, and `holds_corner` says which the south-western corner is.
std::vector<Path> join_pieces(const Map& map, std::vector<Path> pieces, bool holds_corner, const Node& any);

// Groups rings that do not cross, and winds the outer ones counterclockwise.
std::vector<Polygon> nest_rings(const Map& map, std::vector<Path> rings);

// On the unit sphere, of what a flat map shows inside a ring. Positive if it runs counterclockwise.
double signed_area(const Map& map, std::span<const Node> ring);

}  // namespace geoarc::flat
