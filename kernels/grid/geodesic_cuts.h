// The lengths along a geodesic that the traversal of one of its chords needs.
#pragma once

#include "kernels/ellipsoid/geodesics_view.h"
#include "kernels/grid/cuts.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Gives each chord its share of its arc's length. The shares add up exactly.
struct MeasureChords {
  GeodesicsView geodesics;
  const FixedAngle* lengths_before;  // Of the source.
  std::size_t first_chord;
  GridTraversal* traversals;

  GEOARC_INLINE void operator()(std::size_t i) const {
    if (traversals[i].length == 0) return;
    const SourceArc arc = geodesics.source_of(static_cast<VertexIndex>(first_chord + i));
    const FixedAngle whole = lengths_before[arc.end] - lengths_before[arc.vertex];
    const FixedAngle share =
        arc.chords == 1 ? whole : to_fixed(normalized(to_degrees(whole) / widen(1.0 * arc.chords)));
    traversals[i].length = arc.chord + 1 < arc.chords ? share : whole - share * arc.chord;
  }
};

// From the start of each wanted lane's chord to where its geodesic crosses the edge, in equatorial radii.
GEOARC_OUTLINE Lanes lengths_to_edges(const GridView& grid, const GeodesicsView& geodesics,
                                      const SourceArc* chords, const CutEdge* edges, unsigned wanted) {
  const auto arcs = geodesics.in_lanes([&](int i) { return chords[wanted_lane(wanted, i)]; });
  const auto of_edges = [&](double CutEdge::*member) {
    return from_lanes<Lanes>([&](int i) { return edges[wanted_lane(wanted, i)].*member; });
  };
  const Lanes origin_deg = of_edges(&CutEdge::origin_deg);
  const Lanes direction = of_edges(&CutEdge::direction);
  const Dd<Lanes> edge =
      position(grid.edge(of_edges(&CutEdge::index), origin_deg), Lanes(0.0), grid.unit).lon;
  const Dd<Lanes> pole = widen(select(arcs.line.way().departure.cos > 0.0, Lanes(90.0), Lanes(-90.0)));
  Lanes arc = arcs.line.arc_at_parallel(select(direction == 0.0, pole, edge), direction * arcs.sense());
  const MaskOf<Lanes> is_meridian = (origin_deg == -180.0) & (direction != 0.0);
  if (bits(is_meridian) != 0) arc = select(is_meridian, arcs.line.arc_at_meridian(is_meridian, edge), arc);
  const Lanes start = from_lanes<Lanes>([&](int i) {
    const SourceArc& own = chords[wanted_lane(wanted, i)];
    return geodesics.fraction_at(own, own.chord);
  });
  return max(fma(-start, arcs.length(), arcs.length_to(arc)), Lanes(0.0));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
