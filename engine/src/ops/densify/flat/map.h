// The rectangle of a flat map, and paths on it. This is host code, the same for every back end.
#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "engine/src/ops/densify/jobs.h"

namespace geoarc::flat {

// A vertex of the result, with its place on the input as in Densified.
struct Node {
  LonLat at;
  VertexIndex source;
  double fraction;
};

using Path = std::vector<Node>;
using Polygon = std::vector<Path>;  // Closed rings, the outer one first.

struct Map {
  explicit Map(const Sphere& sphere)
      : unit(sphere.unit),
        flattening(sphere.flattening),
        east(unit == AngleUnit::kDegrees ? 180 : std::numbers::pi),
        north(east / 2) {}

  bool on_side(const LonLat& point) const { return std::abs(point.lon) == east; }
  bool on_pole(const LonLat& point) const { return std::abs(point.lat) == north; }
  bool on_edge(const LonLat& point) const { return on_side(point) || on_pole(point); }
  bool along_edge(const LonLat& from, const LonLat& to) const {
    return (on_side(from) && from.lon == to.lon) || (on_pole(from) && from.lat == to.lat);
  }

  // Longitudes that were meant to be the same differ by less than this, 20 micrometres on the equator.
  double noise() const { return 1e-12 * east; }

  AngleUnit unit;
  double flattening;
  double east, north;
};

// Whether a line has an edge and keeps off the map's own, so that cut_line() would leave it as it is.
bool stays_inside(const Map& map, std::span<const LonLat> line);

// Appends the parts of a densified line, which is cut where it leaves the map.
void cut_line(const Map& map, std::span<const Node> line, std::vector<Path>& parts);

// The pieces of a densified ring that run through the map's inside. Only their ends may be on its edge.
std::vector<Path> cut_ring(const Map& map, std::span<const Node> ring);

struct DenseRing {
  Path nodes;  // Closed, and not empty.
  RingSide side;
  bool stays_inside;
  bool starts_polygon;
};

// Valid polygons that show what one feature's polygons hold, with counterclockwise outer rings and clockwise
// holes. Nothing if the rings are valid on the map as they are. Throws InputError past `most_added`.
std::optional<std::vector<Polygon>> redraw_feature(const Map& map, std::vector<DenseRing> rings,
                                                   std::size_t most_added);

}  // namespace geoarc::flat
