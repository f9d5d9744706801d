// The pipelines that the calls of clip.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <tuple>

#include "geoarc/clip.h"

namespace geoarc {

// Which stretches of the lines are the rows.
enum class Kept : std::uint8_t { kInside, kOutside };

struct Chords;

// On an ellipsoid, the lines and the polygons of a call are these. Its times are still those of the source.
struct ClipChords {
  const Chords *lines = nullptr, *rings = nullptr;
};

// Both require polygons whose offsets were checked, and that have only rings.
template <class Exec>
Visits run_clip_lines(Exec& exec, const Lines& lines, std::span<const double> times, const Operand& polygons,
                      const Sphere& sphere, Kept kept, const ClipChords& chords);

template <class Exec>
PointsInZones run_clip_points(Exec& exec, const Points& points, const Operand& polygons);

inline auto columns_of(PointsInZones& rows) { return std::tie(rows.point, rows.zone); }

inline auto columns_of(Visits& rows) {
  const auto ends = [](VisitEnds& at) { return std::tie(at.vertex, at.fraction, at.lon, at.lat); };
  return std::tuple_cat(
      std::tie(rows.zone, rows.number, rows.length_m, rows.duration_s, rows.entry_dist_m, rows.entry_from),
      ends(rows.entry), ends(rows.exit));
}

}  // namespace geoarc
