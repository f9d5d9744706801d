// The pipeline behind geoarc/densify.h. Each back end instantiates it for its executor.
#pragma once

#include "geoarc/densify.h"

namespace geoarc {

// What a ring encloses, from its RingSums.
struct RingSide {
  double area_sr;  // Signed, and before any inversion.
  bool is_inverted;
};

// The input's parts with vertices added, in the result's unit, and not yet cut. The input's own vertices have
// the fraction 0, and keep their longitudes unwrapped.
struct DenseParts {
  Column<LonLat> vertices;
  Column<VertexIndex> source_vertex;
  Column<double> source_fraction;
  Column<std::uint64_t> part_offsets;
  Column<RingSide> sides{};  // One for each part, if they are rings.
};

// Of `polygons`, which is null for lines, only the flags are read.
template <class Exec>
DenseParts run_densify(Exec& exec, const Lines& source, const Polygons* polygons,
                       const DensifyOptions& options);

}  // namespace geoarc
