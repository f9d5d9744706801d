// The pipelines behind geoarc/length.h. Each back end instantiates the template for its executor.
#pragma once

#include "geoarc/length.h"

namespace geoarc {

// Without `with_rows`, only the total is filled.
template <class Exec>
Lengths run_length(Exec& exec, const Lines& lines, const Sphere& sphere, bool with_rows);

template <class Exec>
void run_check(Exec& exec, const Lines& lines);

// Requires checked lines in host memory. `unit` is that of the azimuths.
Lengths geodesic_lengths(Engine& engine, const Lines& lines, const Ellipsoid& ellipsoid, AngleUnit unit);

}  // namespace geoarc
