// From lines and zones to the marks along the lines.
#pragma once

#include "engine/src/pipelines/zone_grid.h"
#include "kernels/zone/marks.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// The ranks of a part's first and last marks.
struct PartMarks {
  std::uint32_t start, end;
};

// What the passes in other orders need of a mark, in a form small enough to stay in the cache.
struct MarkPlace {
  std::uint32_t part;
  std::uint32_t first_close;  // The first of the part's marks from which only noise parts this one.
};

struct MarksView {
  ArcSource lines, rings;
  const RingOwner* owners;
  const FixedAngle* lengths_before;  // Each of the lines' vertices.
  const Mark* marks = nullptr;       // In the order of MarkKey. A mark's rank is its index here.
  const MarkPlace* places = nullptr;
  const PartMarks* parts = nullptr;  // Unset for a part without vertices.

  GEOARC_INLINE FixedAngle distance(std::size_t rank) const {
    return lengths_before[marks[rank].a] + (FixedAngle{marks[rank].along} << kAlongShift);
  }
  GEOARC_INLINE bool are_close(std::size_t earlier, std::size_t later) const {
    return places[later].first_close <= earlier;
  }
  GEOARC_INLINE PartMarks part_of(std::size_t rank) const { return parts[places[rank].part]; }
};

struct Marks {
  // Adds slabs to both trees. The lines and zones must outlive this.
  Marks(Executor& exec, IndexedLines& lines, Zones& zones, double radius_m);

  Buffer<Arc<double>> tables[2];
  Buffer<Mark> sorted;
  Buffer<MarkPlace> places;
  Buffer<PartMarks> parts;
  Buffer<FixedAngle> lengths;
  MarksView view{};
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
