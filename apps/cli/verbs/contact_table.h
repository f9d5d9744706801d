// Contacts as rows and shapes.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "geoarc/intersect.h"
#include "job.h"

namespace geoarc::cli {

// In the order of ContactKind.
inline constexpr std::array<const char*, 3> kKindNames = {"cross", "touch", "overlap"};

// For --kind.
void select_kinds(const std::string& list, IntersectOptions& query);

// Times and values need contacts.measures, whether or not its own columns are wanted.
io::Table contact_table(const Job& job, const Contacts& contacts, bool with_measures);

// An overlap's stretch of A, from its start to its end, in the job's unit.
std::vector<LonLat> overlap_line(const Job& job, const Contacts& contacts, std::size_t overlap);

}  // namespace geoarc::cli
