// Geometry for flat maps, which join vertices by straight lines in longitude and latitude.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/stream.h"

namespace geoarc {

struct DensifyOptions {
  Sphere sphere{};
  double tolerance_m = 1;  // How far a drawn line may stray from its arc. At least 1e-10 of the radius.
  // A batch that would add more vertices is refused before any is made. Each takes about 60 bytes.
  std::size_t max_added = 100'000'000;
};

// The same features in the same order, with longitudes in [-180, 180] and no edge across 180.
struct Densified {
  std::vector<LonLat> vertices;
  std::vector<std::int64_t> part_offsets{0};
  std::vector<std::int64_t> feature_offsets{0};
  std::vector<std::int64_t> polygon_offsets;  // Only from polygons. Each one's first ring is its outer one.
  AngleUnit unit = AngleUnit::kDegrees;

  // For each vertex, the input's arc and the place along it, as interpolate() takes them for z, m or time.
  // A corner of the map, which a polygon may gain, has those of a vertex beside it.
  std::vector<std::int64_t> source_vertex;
  std::vector<double> source_fraction;

  Lines lines() const { return {{vertices.data(), vertices.size()}, part_offsets, feature_offsets, unit}; }
  Polygons polygons() const { return {lines(), polygon_offsets}; }
};

// Keeps every vertex and adds more on the arcs: the same ones whichever way an arc runs, so that shared
// borders stay shared. A line goes to a pole along one meridian and leaves along another.
// Throws CoordinateError for a refused vertex or arc, and InputError past max_added.
Densified densify(Engine& engine, const Lines& lines, const DensifyOptions& options = {});

// Each feature becomes a multipolygon that is valid on the flat map, and shows what clip() takes it to hold.
// A polygon that spans 180 becomes several, one that holds a pole is closed along the map's edge, and
// polygons that meet along a seam or overlap are united. A feature without area gets no polygon.
Densified densify(Engine& engine, const Polygons& polygons, const DensifyOptions& options = {});

// The same, batch by batch. Each batch's offsets start at 0.
void densify(Engine& engine, const Lines& lines, const DensifyOptions& options,
             const Stream<Densified>& stream);
void densify(Engine& engine, const Polygons& polygons, const DensifyOptions& options,
             const Stream<Densified>& stream);

}  // namespace geoarc
