// CUB's sort of bare keys and its run-length encoding, compiled once.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "kernels/executor/cuda_by_key.cuh"

namespace geoarc {

template <class Key>
void count_keys(const Gpu& gpu, Key* keys, Key* spare, std::size_t count, int bits,
                const KeyTotals<std::uint64_t>& runs, int* run_count) {
  cub::DoubleBuffer<Key> arrays(keys, spare);
  with_scratch(gpu.device_pool(), "sorting keys", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, arrays, static_cast<std::uint32_t>(count), 0, bits,
                                          gpu.stream());
  });
  with_scratch(gpu.device_pool(), "counting keys", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, arrays.Current(), runs.keys.data(),
                                              runs.totals.data(), run_count, static_cast<int>(count),
                                              gpu.stream());
  });
}

template void count_keys(const Gpu&, std::uint32_t*, std::uint32_t*, std::size_t, int,
                         const KeyTotals<std::uint64_t>&, int*);
template void count_keys(const Gpu&, std::uint64_t*, std::uint64_t*, std::size_t, int,
                         const KeyTotals<std::uint64_t>&, int*);

}  // namespace geoarc
