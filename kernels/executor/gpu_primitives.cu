// CUB's device-wide algorithms. They are slow to compile, so pipelines share these few instances.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/executor/cub_scratch.h"

namespace geoarc {
namespace {

template <class T>
void scan_in_place(const Gpu& gpu, T* values, std::size_t count) {
  with_scratch(gpu.device_pool(), "summing", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, count, gpu.stream());
  });
}

struct KeyIsLess {
  __device__ bool operator()(const NumberedKey& a, const NumberedKey& b) const {
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
  }
};

__global__ void add_amount(std::int64_t* numbers, std::size_t count, std::int64_t amount) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    numbers[i] += amount;
}

__global__ void move_counters(unsigned long long* counters, unsigned long long* mailbox) {
  mailbox[threadIdx.x] = counters[threadIdx.x];
  counters[threadIdx.x] = 0;
}

}  // namespace

void Gpu::move_counters_to_mailbox() const {
  move_counters<<<1, kCounters, 0, stream_>>>(counters(), static_cast<unsigned long long*>(mailbox()));
  check_launch();
}

void Gpu::add_to_each(std::int64_t* numbers, std::size_t count, std::int64_t amount) const {
  add_amount<<<8 * multiprocessors_, 256, 0, stream_>>>(numbers, count, amount);
  check_launch();
}

void Gpu::radix_sort(std::uint64_t* (&keys)[2], std::uint32_t* (&values)[2], std::size_t count,
                     int bits) const {
  cub::DoubleBuffer<std::uint64_t> key_arrays(keys[0], keys[1]);
  cub::DoubleBuffer<std::uint32_t> value_arrays(values[0], values[1]);
  with_scratch(device_pool(), "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_arrays, value_arrays,
                                           static_cast<std::uint32_t>(count), 0, bits, stream_);
  });
  if (key_arrays.selector != 0) std::swap(keys[0], keys[1]);
  if (value_arrays.selector != 0) std::swap(values[0], values[1]);
}

void Gpu::merge_sort(NumberedKey* keys, std::size_t count) const {
  with_scratch(device_pool(), "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys, static_cast<std::uint32_t>(count),
                                                KeyIsLess(), stream_);
  });
}

void Gpu::exclusive_scan(std::uint64_t* values, std::size_t count) const {
  scan_in_place(*this, values, count);
}

void Gpu::exclusive_scan(__uint128_t* values, std::size_t count) const {
  scan_in_place(*this, values, count);
}

}  // namespace geoarc
