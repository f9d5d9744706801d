// The geodesics that chords stand for, in the executor's memory.
#pragma once

#include "engine/src/index/chords.h"
#include "engine/src/runtime/pipeline/loaded_lines.h"
#include "kernels/ellipsoid/geodesics_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

class LoadedGeodesics {
 public:
  // They are loaded once for each device, and last as long as the chords.
  static LoadedGeodesics& of(Executor& exec, const Chords& chords);

  LoadedGeodesics(Executor& exec, const ChordJob& job);

  void set_long_arcs(const Buffer<const LongArc>& long_arcs, const Buffer<const std::uint32_t>& before);
  GeodesicsView view() const;

  // What geodesic_lengths_before() gives, computed once.
  const FixedAngle* lengths_before(Executor& exec);

  LoadedLines layer;
  Buffer<const double> times;

 private:
  ChordRule rule_;
  Buffer<const LongArc> long_arcs_;
  Buffer<const std::uint32_t> long_arcs_before_;
  Buffer<FixedAngle> lengths_before_;
};

// Of a place, from LoadedGeodesics::lengths_before().
GEOARC_INLINE FixedAngle length_before(const FixedAngle* before, std::int64_t vertex, double fraction) {
  if (fraction == 0) return before[vertex];
  return before[vertex] +
         to_fixed(normalized(to_degrees(before[vertex + 1] - before[vertex]) * widen(fraction)));
}

// Turns places on the chords into places on their source. Negative vertices stay, and `fractions` may be
// empty.
void move_to_source(Executor& exec, const GeodesicsView& geodesics, const Buffer<std::int64_t>& vertices,
                    const Buffer<double>& fractions);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
