// The pipeline that snap() hands over to. Each back end instantiates it for its executor.
#pragma once

#include <tuple>

#include "geoarc/snap.h"

namespace geoarc {

// Requires one unit for both, unless one is empty.
template <class Exec>
Snapped run_snap(Exec& exec, const Points& a, const Points& b, const SnapOptions& options);

inline auto columns_of(Snapped& rows) { return std::tie(rows.a, rows.b); }

}  // namespace geoarc
