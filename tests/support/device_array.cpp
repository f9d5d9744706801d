#include "support/device_array.h"

#include <cstring>
#include <stdexcept>

#ifdef GEOARC_TEST_CUDA
#include <cuda_runtime_api.h>
#endif

namespace geoarc::test {

std::shared_ptr<void> allocate_bytes(std::size_t bytes, Memory memory) {
  if (memory == Memory::kHost) return {operator new(bytes), [](void* block) { operator delete(block); }};
#ifdef GEOARC_TEST_CUDA
  if (void* block = nullptr; cudaMalloc(&block, bytes) == cudaSuccess) return {block, cudaFree};
#endif
  throw std::runtime_error("cannot allocate device memory");
}

void copy_bytes(const void* from, std::size_t bytes, void* to, Memory memory) {
  if (memory == Memory::kHost) {
    if (bytes != 0) std::memcpy(to, from, bytes);
    return;
  }
#ifdef GEOARC_TEST_CUDA
  if (cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess) return;
#endif
  throw std::runtime_error("cannot copy device memory");
}

}  // namespace geoarc::test
