// count_by_key and total_by_key for the back end being compiled. key_totals.h documents them.
#pragma once

#ifdef __CUDACC__
#include "kernels/executor/cuda_by_key.cuh"
#else
#include "kernels/executor/cpu_by_key.h"
#endif
