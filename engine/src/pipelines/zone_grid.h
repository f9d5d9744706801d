// Zones in the executor's memory, and a grid that tells which of them hold a point.
#pragma once

#include <optional>
#include <vector>

#include "engine/src/pipelines/points.h"
#include "engine/src/pipelines/tree.h"
#include "kernels/zone/locate.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct Zones {
  // Checks every coordinate and ring, and throws CoordinateError. `input` must outlive this.
  Zones(Executor& exec, const ZoneRings& input);

  Borders borders() const { return {rings.layer.view(), rough.data(), owners.data()}; }

  IndexedLines rings;
  Buffer<const RingOwner> owners;
  Buffer<Vec3<double>> rough;
};

struct ZoneGrid {
  // The more points it is to serve, the finer it is. That changes no answer.
  ZoneGrid(Executor& exec, const Zones& zones, std::size_t points);

  std::vector<double> host_cuts;
  Buffer<const double> cuts;
  Buffer<std::uint32_t> answers;
  Buffer<std::uint64_t> first_entries;
  Buffer<CellEntry> entries;
  ZoneGridView view{};
};

// In the executor's memory, sorted. With Holders::kNudgedPolygons, `zone` has the polygons.
// Nothing if a point is out of range.
std::optional<PointsInZones> locate(Executor& exec, const Zones& zones, const PointsView& points,
                                    Holders wanted);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
