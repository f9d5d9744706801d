// What the jobs of `bin` and their peers share.
#pragma once

#include <cstdint>
#include <vector>

#include "job.h"

namespace geoarc::bench {

// Each peer starts from ready cell numbers, and gives the number of occupied cells. One that cannot run here
// leaves the trial without times.
Outcome bin_with_std_sort(Trial& trial, const std::vector<std::uint32_t>& cells);
Outcome bin_with_numpy(Trial& trial, const std::vector<std::uint32_t>& cells);
Outcome bin_with_cub_sort(Trial& trial, const std::vector<std::uint32_t>& cells);

Outcome outcome_of_sorted(std::vector<std::uint32_t>& cells);

}  // namespace geoarc::bench
