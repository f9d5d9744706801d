// Peers that run in Python: in $GEOARC_BENCH_PYTHON, or else python3.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "job.h"

namespace geoarc::bench {

// The script finds `arrays`, a list with the bytes of each of these, and the modules numpy and timeit. It
// must print the rows, the comparable figure, and each call's seconds, and have no single quotes.
Outcome run_in_python(Trial& trial, const std::string& script,
                      const std::vector<std::span<const std::byte>>& arrays);

}  // namespace geoarc::bench
