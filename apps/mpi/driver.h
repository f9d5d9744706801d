// Runs a command as one of several ranks. docs/mpi.md says what they share.
#pragma once

#include "apps/cli/command.h"
#include "apps/mpi/ranks.h"

namespace geoarc::mpi {

void run_on_ranks(cli::Command& command, Ranks& ranks);

}  // namespace geoarc::mpi
