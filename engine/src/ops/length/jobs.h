// The pipelines behind geoarc/length.h. Each back end instantiates the template for its executor.
#pragma once

#include <tuple>

#include "geoarc/length.h"

namespace geoarc {

// Without `with_rows`, only the total is filled.
template <class Exec>
Lengths run_length(Exec& exec, const Lines& lines, const Sphere& sphere, bool with_rows);

inline auto columns_of(Lengths& rows) {
  return std::tie(rows.length_m, rows.azimuth1, rows.azimuth2, rows.duration_s);
}

}  // namespace geoarc
