// From the marks along the lines to visits.
#pragma once

#include "engine/src/pipelines/zone_marks.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct Visit {
  std::uint32_t zone;
  std::uint32_t entry, exit;  // Ranks of marks. No other visit has either, unless it is a part's end.
};

// Sorted by zone, then along the lines.
Buffer<Visit> find_visits(Executor& exec, const Marks& marks);

}  // namespace GEOARC_TARGET
}  // namespace geoarc
