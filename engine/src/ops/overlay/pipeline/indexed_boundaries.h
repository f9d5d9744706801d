// What an overlay keeps of a layer of polygons.
#pragma once

#include <optional>

#include "engine/src/index/pipeline/tree.h"
#include "engine/src/ops/area/pipeline/boundaries.h"
#include "kernels/overlay/small_rings.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

inline constexpr std::uint32_t kNoRing = 0xffffffff;

// A line from the reference point through the first vertex of every ring, along a space-filling curve. The
// edges that it crosses tell which features of another layer hold each of those vertices.
struct StartPath {
  StartPath(Executor& exec, const BoundariesView& boundaries);

  IndexedLines line;                // Its vertices are within a rounding of the points.
  Buffer<Vec3<Dd<double>>> points;  // The exact unit vectors.
  Buffer<std::uint32_t> rings;      // Whose first vertex each is, or kNoRing.
  std::shared_ptr<const OwnedLines> storage;
};

// A layer whose rings are all small, as a mesh's cells are. Each is one run of the tree.
struct SmallRings {
  IndexedLines lines;
  Buffer<SmallRing> of_runs;
};

// A search adds the parts that it needs.
struct IndexedBoundaries {
  Boundaries boundaries;

  bool may_be_small = true;
  std::optional<SmallRings> small{};

  IndexedLines edges{};
  std::optional<StartPath> starts{};
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
