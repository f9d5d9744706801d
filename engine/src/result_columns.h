// Lists the columns of each result, for code that treats them all alike.
#pragma once

#include <tuple>

#include "geoarc/bin.h"
#include "geoarc/clip.h"
#include "geoarc/intersect.h"
#include "geoarc/length.h"
#include "geoarc/nearest.h"
#include "geoarc/snap.h"

namespace geoarc {

inline auto row_columns(Contacts& rows) {
  Measures& measures = rows.measures;
  return std::tie(rows.kind, rows.a_vertex, rows.b_vertex, rows.lon, rows.lat, rows.order, measures.a_dist_m,
                  measures.b_dist_m, measures.a_fraction, measures.b_fraction, measures.a_azimuth,
                  measures.b_azimuth, measures.angle, measures.direction);
}

inline auto overlap_columns(Contacts& rows) {
  Overlaps& overlaps = rows.overlaps;
  return std::tie(overlaps.row, overlaps.end_lon, overlaps.end_lat, overlaps.length_m, overlaps.a_last,
                  overlaps.whole_ring);
}

// References to all columns of a result, but for its totals.
inline auto columns_of(Contacts& rows) { return std::tuple_cat(row_columns(rows), overlap_columns(rows)); }
inline auto columns_of(Lengths& rows) { return std::tie(rows.length_m, rows.azimuth1, rows.azimuth2); }
inline auto columns_of(PointsInZones& rows) { return std::tie(rows.point, rows.zone); }
inline auto columns_of(Snapped& rows) { return std::tie(rows.a, rows.b); }
inline auto columns_of(Cells& rows) {
  return std::tie(rows.id, rows.count, rows.sum, rows.mean, rows.min, rows.max, rows.length_m);
}
inline auto columns_of(Feet& rows) {
  return std::tie(rows.point, rows.b_vertex, rows.distance_m, rows.lon, rows.lat, rows.side, rows.b_dist_m,
                  rows.b_fraction);
}
inline auto columns_of(Visits& rows) {
  const auto ends = [](VisitEnds& at) { return std::tie(at.vertex, at.fraction, at.lon, at.lat); };
  return std::tuple_cat(std::tie(rows.zone, rows.number, rows.length_m, rows.entry_dist_m, rows.entry_from),
                        ends(rows.entry), ends(rows.exit));
}

}  // namespace geoarc
