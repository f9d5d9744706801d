// The pipeline behind geoarc/total.h. Each back end instantiates it for its executor.
#pragma once

#include "geoarc/total.h"

namespace geoarc {

template <class Exec>
Total run_total(Exec& exec, View<const double> values);

}  // namespace geoarc
