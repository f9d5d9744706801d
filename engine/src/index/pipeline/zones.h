// The index of polygons: the tree of their rings, and a grid that tells which of them hold a point.
#pragma once

#include <optional>

#include "engine/src/index/pipeline/tree.h"
#include "engine/src/runtime/pipeline/loaded_points.h"
#include "geoarc/clip.h"
#include "kernels/zone/locate.h"
#include "kernels/zone/ring_side.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The arrays behind a ZoneGridView.
struct ZoneGrid {
  std::uint32_t side = 0;  // 0 until the first points are located.
  Buffer<double> cuts{};
  Buffer<std::uint32_t> answers{};
  Buffer<std::uint64_t> first_entries{};
  Buffer<CellEntry> entries{};
};

// In the executor's memory, which copies share.
struct IndexedZones {
  IndexedLines rings;
  Buffer<RingOwner> owners;
  Buffer<RingSums> sums;
  Buffer<Vec3<double>> rough;
  ZoneGrid grid{};
  Buffer<Arc<double>> arcs{};  // One for each vertex, if a search has found it worth tabulating them.

  ZoneEdges edges() const { return {rings.layer.view(), rough.data(), owners.data()}; }
};

// What the operand's index keeps, or new ones. Requires an operand of polygons. Checks every coordinate and
// ring, and throws CoordinateError. `input` is for messages, as in LoadedLines.
IndexedZones indexed_zones(Executor& exec, const Operand& polygons, int input);

// If the operand has an index, that keeps these zones, with all that a call has added to them. A call does
// this last, so one that fails or is cancelled leaves the index as it was.
void keep_zones(Executor& exec, const Operand& polygons, const IndexedZones& zones);

// The zones' grid, which is first made finer if this many points repay that. Its fineness changes no answer.
ZoneGridView grid_for(Executor& exec, IndexedZones& zones, std::size_t points);

// In the executor's memory, sorted. `zone` has polygons, unless Holders::kZones are wanted.
// Nothing if a point is out of range.
std::optional<PointsInZones> locate(Executor& exec, IndexedZones& zones, const PointsView& points,
                                    Holders wanted);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
