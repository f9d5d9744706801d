// CUB's sort of bare keys and its run-length encoding, compiled once.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <iterator>

#include "kernels/executor/cuda_by_key.cuh"

namespace geoarc {
namespace {

// Stores 64 bits. CUB computes in an output's value_type, and its fastest kernels are those for 32.
template <class Narrow>
struct Widening {
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using value_type = Narrow;
  using pointer = std::uint64_t*;
  using reference = std::uint64_t&;

  std::uint64_t* elements;

  GEOARC_INLINE reference operator[](difference_type i) const { return elements[i]; }
  GEOARC_INLINE reference operator*() const { return *elements; }
  GEOARC_INLINE Widening operator+(difference_type i) const { return {elements + i}; }
};

}  // namespace

template <class Key>
void count_keys(const Gpu& gpu, Key* keys, Key* spare, std::size_t count, int bits,
                const KeyTotals<std::uint64_t>& runs, int* run_count) {
  cub::DoubleBuffer<Key> arrays(keys, spare);
  with_scratch(gpu.device_pool(), "sorting keys", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, arrays, static_cast<std::uint32_t>(count), 0, bits,
                                          gpu.stream());
  });
  with_scratch(gpu.device_pool(), "counting keys", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(
        scratch, bytes, arrays.Current(), Widening<Key>{runs.keys.data()},
        Widening<std::uint32_t>{runs.totals.data()}, run_count, static_cast<int>(count), gpu.stream());
  });
}

template void count_keys(const Gpu&, std::uint32_t*, std::uint32_t*, std::size_t, int,
                         const KeyTotals<std::uint64_t>&, int*);
template void count_keys(const Gpu&, std::uint64_t*, std::uint64_t*, std::size_t, int,
                         const KeyTotals<std::uint64_t>&, int*);

}  // namespace geoarc
