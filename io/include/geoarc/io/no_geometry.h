// Results that may have rows without geometry.
#pragma once

#include "geoarc/io/output.h"

namespace geoarc::io {

// Throws OutputError if the output's format would drop such rows. Writing one throws the same, but later.
void check_takes_rows_without_geometry(const Output& output);

}  // namespace geoarc::io
