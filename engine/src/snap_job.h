// The pipeline that snap() hands over to. Each back end instantiates it for its executor.
#pragma once

#include "geoarc/snap.h"

namespace geoarc {

// Requires one unit for both, unless one is empty.
template <class Exec>
Snapped run_snap(Exec& exec, const Points& a, const Points& b, const SnapOptions& options);

}  // namespace geoarc
