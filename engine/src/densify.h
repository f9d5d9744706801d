// The pipeline behind geoarc/densify.h. Each back end instantiates it for its executor.
#pragma once

#include "geoarc/densify.h"

namespace geoarc {

// The input's parts with vertices added, in the result's unit, and not yet cut. The input's own vertices have
// the fraction 0, and keep their longitudes unwrapped.
struct DenseParts {
  Column<LonLat> vertices;
  Column<VertexIndex> source_vertex;
  Column<double> source_fraction;
  Column<std::uint64_t> part_offsets;
};

template <class Exec>
DenseParts run_densify(Exec& exec, const Lines& lines, const DensifyOptions& options);

}  // namespace geoarc
