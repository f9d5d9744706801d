// The pipelines that the calls of near.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <cmath>
#include <optional>
#include <tuple>

#include "engine/src/index/operand.h"
#include "geoarc/near.h"

namespace geoarc {

struct Chords;

// A search for what is near to A, for near(), on_arc() or nearest().
struct NearJob {
  Operand a;
  const Operand* b;            // Null for a search within A.
  NearOptions options;         // Its max_dt is set.
  bool counts_insides = true;  // Else polygons count as their rings.

  // For a batch, A is either a slice of the whole input, or the whole with a range of its features.
  std::int64_t a_base = 0;  // The whole input's numbers of A's first vertex and feature.
  std::int64_t a_first_feature = 0;
  std::optional<FeatureRange> only{};

  // On an ellipsoid, the inputs above are some or all of these. Rows have the vertex numbers of their
  // sources.
  const Chords *a_chords = nullptr, *b_chords = nullptr;

  bool is_timed() const { return std::isfinite(*options.max_dt); }
  const Operand& searched() const { return b != nullptr ? *b : a; }
  bool has_zones(const Operand& side) const { return counts_insides && side.polygons() != nullptr; }
};

template <class Exec>
Passes run_near(Exec& exec, const NearJob& job);

template <class Exec>
std::uint64_t run_count_passes(Exec& exec, const NearJob& job);

inline auto columns_of(LayerPlaces& places) {
  return std::tie(places.vertex, places.fraction, places.lon, places.lat);
}

inline auto columns_of(Passes& rows) {
  return std::tuple_cat(std::tie(rows.distance_m, rows.inside, rows.length_m, rows.number),
                        columns_of(rows.a), columns_of(rows.b), columns_of(rows.entry),
                        columns_of(rows.exit));
}

}  // namespace geoarc
