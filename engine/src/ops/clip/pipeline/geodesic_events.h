// On an ellipsoid, events are found on chords and then moved onto the geodesics. None is added or dropped, so
// each polygon's toggles still pair up. Two that only the chords had come to one place, and so cancel.
#pragma once

#include "kernels/ellipsoid/geodesics_view.h"
#include "kernels/executor/executor.h"
#include "kernels/zone/events.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct ClipGeodesics {
  GeodesicsView lines, rings;
};

// The events then have the vertex numbers of the sources, and their `along` is a length of the geodesic.
void move_to_geodesics(Executor& exec, const ClipGeodesics& geodesics, const LinesView& line_chords,
                       const LinesView& ring_chords, const Buffer<ClipEvent>& events);

// Gives EventPoints::lon and lat. On a border along a meridian or the equator, one of them is exact.
GEOARC_OUTLINE void place_on_geodesics(const ClipGeodesics& geodesics, const ClipEvent* const* events,
                                       const Dd<Lanes>& degrees_along, AngleUnit unit, Lanes& lon,
                                       Lanes& lat) {
  unsigned crossings = 0;
  for (int i = 0; i < kLanes; ++i) crossings |= bits(events[i]->site == EventSite::kCrossing) << i;
  lon = lat = 0.0;
  if (crossings == 0) return;
  const auto event = [&](int i) -> const ClipEvent& { return *events[wanted_lane(crossings, i)]; };
  const auto arcs = geodesics.lines.in_lanes([&](int i) { return SourceArc{event(i).a, event(i).a + 1}; });
  Position<Lanes> at = arcs.position_at(
      min(arcs.fraction_of(rounded(degrees_along * broadcast<Lanes>(radians_per_degree()))), Lanes(1.0)));
  const LinesView& rings = geodesics.rings.lines;
  const auto from = gather_positions<Lanes>([&](int i) { return rings.vertices + event(i).b; }, rings.unit);
  const auto to = gather_positions<Lanes>(
      [&](int i) { return rings.vertices + rings.line(event(i).ring).end_of(event(i).b); }, rings.unit);
  constexpr double kNoiseDeg = 1e-12;
  at.lon =
      select((step_east(from, to).hi == 0.0) & (abs(step_east(from, at).hi) < kNoiseDeg), from.lon, at.lon);
  at.lat = select(abs(from.lat.hi) + abs(to.lat.hi) + max(abs(at.lat.hi) - kNoiseDeg, Lanes(0.0)) == 0.0,
                  from.lat, at.lat);
  lon = angle_in(unit, select(abs(at.lon.hi) < 180.0, at.lon, wrap_degrees(at.lon)));
  lat = angle_in(unit, at.lat);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
