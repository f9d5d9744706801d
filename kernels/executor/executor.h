// The executor of the back end being compiled, and loops built on any executor.
#pragma once

#include "kernels/math/bisect.h"
#include "kernels/simd/lanes.h"

#ifdef __CUDACC__
#include "kernels/executor/cuda_executor.cuh"
#else
#include "kernels/executor/cpu_executor.h"
#endif

namespace geoarc {
inline namespace GEOARC_TARGET {

#ifdef __CUDACC__
using Executor = CudaExecutor;
#else
using Executor = CpuExecutor<Simd::GEOARC_TARGET_SIMD>;
#endif

// The grain for items that take 100 ns or more, such as a lane group of double-double trigonometry.
inline constexpr std::size_t kHeavyGrain = 128;

template <class T>
struct Fill {
  T* elements;
  T value;

  GEOARC_INLINE void operator()(std::size_t i) const { elements[i] = value; }
};

template <class T>
Buffer<T> filled(Executor& exec, std::size_t count, const T& value) {
  const auto buffer = exec.allocate<T>(count);
  exec.for_each(count, Fill<T>{buffer.data(), value}, 16 * Executor::kGrain);
  return buffer;
}

// Replaces each buffer with its copy on the host, which can be read after Executor::wait().
template <class... T>
void start_downloads(Executor& exec, Buffer<T>&... buffers) {
  ((buffers = exec.start_download(buffers)), ...);
}

// The same with Executor::start_result().
template <class... T>
void start_results(Executor& exec, Buffer<T>&... buffers) {
  ((buffers = exec.start_result(buffers)), ...);
}

// Ranges of items, one for each owner, laid end to end.
struct Ranges {
  Buffer<std::uint64_t> offsets;  // One more than there are owners.
  std::size_t items = 0;

  std::size_t owners() const { return offsets.size() - 1; }
};

template <class CountOf>
struct FillCounts {
  CountOf count_of;
  std::size_t owners;
  std::uint64_t* counts;

  GEOARC_DEVICE void operator()(std::size_t owner) const {
    counts[owner] = owner < owners ? count_of(owner) : 0;
  }
};

template <class CountOf>
Ranges make_ranges(Executor& exec, std::size_t owners, const CountOf& count_of,
                   std::size_t grain = Executor::kGrain) {
  const auto offsets = exec.allocate<std::uint64_t>(owners + 1);
  exec.for_each(owners + 1, FillCounts<CountOf>{count_of, owners, offsets.data()}, grain);
  exec.exclusive_scan(offsets);
  return {offsets, exec.download(slice(offsets, owners, 1))[0]};
}

// Shares out the items of ranges evenly, however uneven the ranges are: a kernel of size() work items calls
// visit(work item, f), which calls f(owner, index within the owner's range, index among all items).
class RangeWalk {
 public:
  explicit RangeWalk(const Ranges& ranges)
      : offsets_(ranges.offsets.data()), owners_(ranges.owners()), items_(ranges.items) {}

  static constexpr std::size_t kGrain = 8;
  std::size_t size() const { return ceil_div(items_, Executor::kRunOfItems); }

  template <class F>
  GEOARC_INLINE void visit(std::size_t work_item, const F& f) const {
    const std::size_t begin = work_item * Executor::kRunOfItems;
    std::size_t owner = range_holding(offsets_, owners_, begin);
    for (std::size_t item = begin; item < min(begin + Executor::kRunOfItems, items_); ++item) {
      while (offsets_[owner + 1] <= item) ++owner;
      f(owner, item - offsets_[owner], item);
    }
  }

 private:
  const std::uint64_t* offsets_;
  std::size_t owners_, items_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
