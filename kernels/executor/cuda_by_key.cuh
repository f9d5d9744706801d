// count_by_key and total_by_key on the GPU, each with one round trip. key_totals.h documents them.
#pragma once

#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>

#include "kernels/executor/cub_scratch.h"
#include "kernels/executor/executor.h"
#include "kernels/executor/key_totals.h"

namespace geoarc {

// Sorts `keys`, and writes each different one, how often it occurs, and how many there are.
template <class Key>
void count_keys(const Gpu& gpu, Key* keys, Key* spare, std::size_t count, int bits,
                const KeyTotals<std::uint64_t>& runs, int* run_count);

namespace launches {

template <class Key, class WriteKeys>
struct WriteKey {
  WriteKeys write_keys;
  Key* keys;

  __device__ void operator()(std::size_t i) const { write_keys(i, keys + i); }
};

struct WriteIndex {
  std::uint32_t* indices;

  __device__ void operator()(std::size_t i) const { indices[i] = static_cast<std::uint32_t>(i); }
};

struct WriteRunsEnd {
  const std::uint64_t* keys;
  const int* run_count;
  RunsEnd* end;

  __device__ void operator()(std::size_t) const { *end = RunsEnd::of(keys, *run_count); }
};

// Calls write_runs(room for the runs, where to put their number, key bits).
template <class Total, class WriteRuns>
KeyTotals<Total> collect_runs(CudaExecutor& exec, std::size_t count, std::uint64_t limit,
                              const WriteRuns& write_runs) {
  if (count == 0) return {};
  const std::size_t room = std::min<std::size_t>(count, limit + 2);
  const KeyTotals<Total> all{exec.allocate<std::uint64_t>(room), exec.allocate<Total>(room)};
  const auto run_count = exec.allocate<int>(1);
  write_runs(all, run_count.data(), static_cast<int>(std::bit_width(limit + 1)));
  auto* const end = static_cast<RunsEnd*>(exec.gpu().mailbox());
  exec.for_each(1, WriteRunsEnd{all.keys.data(), run_count.data(), end});
  exec.wait();
  return below_limit(all, *end, limit);
}

}  // namespace launches

template <class Key, int kGroup, class WriteKeys>
KeyTotals<std::uint64_t> count_by_key(CudaExecutor& exec, std::size_t count, std::uint64_t limit,
                                      const WriteKeys& write_keys) {
  static_assert(kGroup == 1);
  const auto keys = exec.allocate<Key>(count);
  const auto spare = exec.allocate<Key>(count);
  exec.for_each(count, launches::WriteKey<Key, WriteKeys>{write_keys, keys.data()});
  return launches::collect_runs<std::uint64_t>(
      exec, count, limit, [&](const KeyTotals<std::uint64_t>& runs, int* run_count, int bits) {
        count_keys(exec.gpu(), keys.data(), spare.data(), count, bits, runs, run_count);
      });
}

template <class Total, class TotalOf>
KeyTotals<Total> total_by_key(CudaExecutor& exec, const Buffer<std::uint64_t>& keys, std::uint64_t limit,
                              const TotalOf& total_of) {
  const std::size_t count = keys.size();
  const auto spare_keys = exec.allocate<std::uint64_t>(count);
  const auto indices = exec.allocate<std::uint32_t>(count);
  const auto spare_indices = exec.allocate<std::uint32_t>(count);
  exec.for_each(count, launches::WriteIndex{indices.data()});
  const Gpu& gpu = exec.gpu();
  return launches::collect_runs<Total>(
      exec, count, limit, [&](const KeyTotals<Total>& runs, int* run_count, int bits) {
        std::uint64_t* sorted[2] = {keys.data(), spare_keys.data()};
        std::uint32_t* order[2] = {indices.data(), spare_indices.data()};
        gpu.radix_sort(sorted, order, count, bits);
        with_scratch(gpu.device_pool(), "summing by key", [&](void* scratch, std::size_t& bytes) {
          return cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted[0], runs.keys.data(),
                                                thrust::make_transform_iterator(order[0], total_of),
                                                runs.totals.data(), run_count, Plus(),
                                                static_cast<int>(count), gpu.stream());
        });
      });
}

}  // namespace geoarc
