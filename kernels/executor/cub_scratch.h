#pragma once

#include "kernels/executor/gpu.h"

namespace geoarc {

// CUB is called twice: for the size of its scratch space, and to do the work.
template <class Call>
void with_scratch(Pool& pool, const char* doing, const Call& call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), doing);
  const std::shared_ptr<void> scratch = pool.take(bytes + 1);
  check_cuda(call(scratch.get(), bytes), doing);
}

}  // namespace geoarc
