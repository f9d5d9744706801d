// What a launcher such as mpirun or srun tells a process, and what the process then takes of its node.
#pragma once

#include <memory>

#include "apps/mpi/link.h"

namespace geoarc::mpi {

struct Launch {
  std::unique_ptr<Link> link;
  int threads = 1;            // This rank's share of the cores.
  bool gpu_is_taken = false;  // By an earlier rank of the node.
};

bool is_one_of_several_ranks();

// Starts MPI, hides the GPUs of other ranks, and divides the default memory cap among the node's ranks.
// Throws Error where MPI is missing or is not the launcher's.
Launch start_rank();

}  // namespace geoarc::mpi
