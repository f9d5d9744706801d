// Polygons as rings that are the boundary of what each feature holds, and that all have it on one side.
#pragma once

#include <memory>
#include <vector>

#include "engine/src/ops/area/jobs.h"
#include "engine/src/ops/area/untangle.h"
#include "engine/src/runtime/pipeline/loaded_lines.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The exact positions of a layer's vertices.
struct ExactVertices {
  const LonLat* vertices;
  const LonLat* rests;  // Null, or what the vertices leave out, in degrees.
  AngleUnit unit;

  // Lane i is the vertex vertex_of(i).
  template <class T, class F>
  GEOARC_INLINE Position<T> gather(const F& vertex_of) const {
    if (rests == nullptr) return gather_positions<T>([&](int i) { return vertices + vertex_of(i); }, unit);
    Position<T> at;
    gather_pairs([&](int i) { return &vertices[vertex_of(i)].lon; }, at.lon.hi, at.lat.hi);
    gather_pairs([&](int i) { return &rests[vertex_of(i)].lon; }, at.lon.lo, at.lat.lo);
    return {at.lon, normalized(at.lat)};
  }

  GEOARC_INLINE Position<double> operator[](std::size_t vertex) const {
    return gather<double>([&](int) { return vertex; });
  }
};

// Lines whose vertices are in the executor's memory.
struct OwnedLines {
  Buffer<LonLat> vertices;
  std::vector<std::int64_t> part_offsets{0}, feature_offsets{0};
  AngleUnit unit = AngleUnit::kDegrees;

  Lines lines() const { return {vertices, part_offsets, feature_offsets, unit}; }
};

// Most features are such a ring as they are. If any is not, this is a new layer with the same features. Each
// ring ends with the coordinates that it starts with, and has no nearly antipodal edge.
struct BoundaryLayer {
  LoadedLines rings;
  Buffer<FeatureSide> sides;
  std::shared_ptr<const OwnedLines> storage{};
  Buffer<LonLat> rests{};

  ExactVertices exact() const { return {rings.view().vertices, rests.data(), rings.view().unit}; }
};

// Checks every coordinate and ring, and throws CoordinateError.
BoundaryLayer boundary_layer(Executor& exec, const PolygonBatch& batch);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
