// A bare sort of keys that are already on the GPU, with all its memory allocated beforehand.
#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <memory>
#include <stdexcept>

#include "bin.h"

namespace geoarc::bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
std::shared_ptr<T> allocate(std::size_t bytes) {
  T* block = nullptr;
  check(cudaMalloc(&block, bytes));
  return {block, cudaFree};
}

}  // namespace

Outcome bin_with_cub_sort(Trial& trial, const std::vector<std::uint32_t>& cells) {
  if (!find_gpu()) return {};
  const std::size_t bytes = cells.size() * sizeof cells[0];
  const auto keys = allocate<std::uint32_t>(bytes);
  const auto sorted = allocate<std::uint32_t>(bytes);
  check(cudaMemcpy(keys.get(), cells.data(), bytes, cudaMemcpyHostToDevice));
  const int bits = std::bit_width(*std::max_element(cells.begin(), cells.end()));
  std::size_t scratch_bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, keys.get(), sorted.get(),
                                         static_cast<std::uint32_t>(cells.size()), 0, bits));
    return cudaDeviceSynchronize();
  };
  check(sort(nullptr));
  const auto scratch = allocate<char>(scratch_bytes);
  check(trial.time([&] { return sort(scratch.get()); }));
  std::vector<std::uint32_t> result(cells.size());
  check(cudaMemcpy(result.data(), sorted.get(), bytes, cudaMemcpyDeviceToHost));
  return outcome_of_sorted(result);
}

}  // namespace geoarc::bench
