// Areas of polygons, and of the cells of a longitude-latitude grid. docs/zones.md says what a polygon holds.
#pragma once

#include <cstddef>
#include <span>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/stream.h"

namespace geoarc {

inline constexpr std::size_t kMaxGridCells = 2'000'000'000;

// The cells between these meridians and these true parallels, in degrees and in host memory. Each list rises
// or falls strictly. The meridians span at most 360 degrees, and go all round if they are within 1e-9 of
// that. The cell between lon_edges[x], lat_edges[y] and the next edges has the number y * columns() + x.
struct LonLatGrid {
  std::span<const double> lon_edges, lat_edges;

  std::size_t columns() const { return lon_edges.size() - 1; }
  std::size_t rows() const { return lat_edges.size() - 1; }
  std::size_t size() const { return columns() * rows(); }
};

// One value for each feature or cell, right to 1 ulp or 1e-12 square metres on the Earth. What several of a
// feature's polygons hold counts once.
struct Areas {
  Column<double> area_m2;

  std::size_t size() const { return area_m2.size(); }
};

// Each throws CoordinateError for a refused vertex or arc, or an open ring.
Areas area(Engine& engine, const Polygons& polygons, const Sphere& sphere = {});
void area(Engine& engine, const Polygons& polygons, const Sphere& sphere, const Stream<Areas>& stream);

// Throws UsageError for edges out of order or range, and InputError past kMaxGridCells.
Areas area(Engine& engine, const LonLatGrid& grid, const Sphere& sphere = {});

}  // namespace geoarc
