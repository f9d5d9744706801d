// Reads back a table of contacts, whoever wrote it.
#pragma once

#include <string>
#include <vector>

#include "geoarc/validate.h"
#include "job.h"

namespace geoarc::cli {

// After Job::read(). Throws InputError for a missing column, or a row that names no arc of the job's inputs.
std::vector<ContactRow> read_result_rows(const Job& job, const std::string& path);

}  // namespace geoarc::cli
