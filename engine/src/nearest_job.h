// The pipeline that the calls of nearest.h hand over to. Each back end instantiates it for its executor.
#pragma once

#include "geoarc/nearest.h"

namespace geoarc {

struct NearestJob {
  const Points& points;
  const Operand& lines;
  NearestOptions options;
  bool each_feature;  // A row for every feature in reach, and not only for the nearest.
};

template <class Exec>
Feet run_nearest(Exec& exec, const NearestJob& job);

}  // namespace geoarc
