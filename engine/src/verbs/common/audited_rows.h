// Reads back a table of contacts, whoever wrote it.
#pragma once

#include "engine/src/verbs/common/verb.h"
#include "geoarc/validate.h"

namespace geoarc::verbs {

// Throws InputError for a missing column, or a row that names no arc of the inputs.
std::vector<ContactRow> read_audited_rows(const Settings& settings, const std::string& path,
                                          const Inputs& inputs);

}  // namespace geoarc::verbs
