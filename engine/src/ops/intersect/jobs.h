// The pipelines that the calls of intersect.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>

#include "geoarc/intersect.h"

namespace geoarc {

struct Chords;

struct IntersectJob {
  Operand a;
  const Operand* b;  // Null for contacts within a.
  IntersectOptions options;
  bool wants_earlier = false;  // With one input, a batch also needs its contacts with the features before it.

  // For a piece of a larger job:
  std::optional<FeatureRange> only{};  // Within a kept index, the features whose rows are wanted.
  std::int64_t a_base = 0;             // The whole inputs' numbers of these inputs' first vertices.
  std::int64_t b_base = 0;
  bool is_one_of_several = false;  // Its rows will be merged with others.
  bool b_is_batch = false;         // And A has some of those earlier features.

  // On an ellipsoid, the inputs above are some or all of these. Rows have the vertex numbers of their
  // sources.
  const Chords *a_chords = nullptr, *b_chords = nullptr;
};

template <class Exec>
Contacts run_intersect(Exec& exec, const IntersectJob& job);

template <class Exec>
ContactCounts run_count_contacts(Exec& exec, const IntersectJob& job);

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

inline auto columns_of(Contacts& rows) { return std::tuple_cat(row_columns(rows), overlap_columns(rows)); }

}  // namespace geoarc
