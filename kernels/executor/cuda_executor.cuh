// The parts of CudaExecutor that only nvcc can compile.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "geoarc/error.h"
#include "kernels/executor/cuda_executor.h"
#include "kernels/math/bisect.h"

namespace geoarc {
namespace launches {

inline constexpr unsigned kThreads = 128;

// Longer loops are cut into several launches, so that none outlasts a display's watchdog. The heavier the
// items are, the smaller the grain that their loop names for the CPU.
constexpr std::size_t most_items(std::size_t grain) {
  return std::size_t{1} << (grain == CudaExecutor::kGrain ? 25 : (grain > 1 ? 22 : 19));
}

// How many blocks must fit a multiprocessor's 65,536 registers at once. 0 leaves that to the compiler.
template <class F>
inline constexpr int kLeastBlocks = 0;
template <class F>
requires(F::kMostRegisters > 0) inline constexpr int kLeastBlocks<F> = 65536 / (kThreads * F::kMostRegisters);

template <class F, class... Arguments>
__global__ void __launch_bounds__(kThreads, kLeastBlocks<F>)
    each(std::size_t begin, std::size_t end, const __grid_constant__ F f, Arguments... arguments) {
  const std::size_t i = begin + std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < end) f(i, arguments...);
}

// Each block leaves one total, for the host to combine: that saves a second launch.
template <class T, class Map, class Combine>
__global__ void __launch_bounds__(kThreads)
    reduce(std::size_t begin, std::size_t end, T total, const __grid_constant__ Map map, Combine combine,
           T* totals) {
  for (std::size_t i = begin + blockIdx.x * kThreads + threadIdx.x; i < end; i += gridDim.x * kThreads) {
    total = combine(total, map(i));
  }
  __shared__ alignas(16) unsigned char storage[kThreads * sizeof(T)];
  T* const shared = reinterpret_cast<T*>(storage);
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) shared[threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x < half) total = combine(total, shared[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

// The items of several buffers, numbered as if they were end to end.
template <class T>
struct Pieces {
  const std::uint64_t* table;  // Where each piece starts among the items, and then its address.
  std::size_t count;
  const T* first;

  __device__ const T& operator[](std::size_t item) const {
    if (count == 1) return first[item];
    const std::size_t piece = range_holding(table, count, item);
    return reinterpret_cast<const T*>(table[count + piece])[item - table[piece]];
  }
};

template <class T, class KeyOf>
struct FillKeys {
  Pieces<T> items;
  KeyOf key_of;
  std::uint64_t* keys;
  std::uint32_t* order;
  bool first_pass, minor;

  __device__ void operator()(std::size_t i) const {
    if (first_pass) order[i] = static_cast<std::uint32_t>(i);
    const SortKey key = key_of(items[order[i]]);
    keys[i] = minor ? key.minor : key.major;
  }
};

template <class T, class Consume>
struct ConsumeInOrder {
  Pieces<T> items;
  const std::uint32_t* order;
  Consume consume;

  __device__ void operator()(std::size_t rank) const { consume(rank, items[order[rank]]); }
};

// A radix pass takes 15 microseconds however few the items are. Up to this many, merging is quicker.
inline constexpr std::size_t kMostToMerge = std::size_t{1} << 18;

template <class T, class KeyOf>
struct NumberKeys {
  Pieces<T> items;
  KeyOf key_of;
  NumberedKey* keys;

  __device__ void operator()(std::size_t i) const {
    const SortKey key = key_of(items[i]);
    keys[i] = {key.major, key.minor, i};
  }
};

template <class T, class Consume>
struct ConsumeByKeys {
  Pieces<T> items;
  const NumberedKey* keys;
  Consume consume;

  __device__ void operator()(std::size_t rank) const { consume(rank, items[keys[rank].number]); }
};

// Items whose major keys tie with no more others than this are ranked by counting.
inline constexpr std::size_t kLongestTie = 512;

struct StartsLongTie {
  const std::uint64_t* majors;

  __device__ std::uint64_t operator()(std::size_t i) const {
    return majors[i] == majors[i + kLongestTie] ? 1 : 0;
  }
};

template <class T, class KeyOf>
struct FillTiedMinors {
  Pieces<T> items;
  KeyOf key_of;
  const std::uint64_t* majors;
  const std::uint32_t* order;
  std::size_t count;
  std::uint64_t* minors;

  __device__ void operator()(std::size_t i) const {
    if ((i > 0 && majors[i - 1] == majors[i]) || (i + 1 < count && majors[i + 1] == majors[i]))
      minors[i] = key_of(items[order[i]]).minor;
  }
};

struct BreakTies {
  const std::uint64_t *majors, *minors;
  const std::uint32_t* order;
  std::size_t count;
  std::uint32_t* final_order;

  __device__ void operator()(std::size_t i) const {
    std::size_t rank = i;
    for (std::size_t j = i; j > 0 && majors[j - 1] == majors[i]; --j)
      rank -= minors[j - 1] > minors[i] ? 1 : 0;
    for (std::size_t j = i + 1; j < count && majors[j] == majors[i]; ++j)
      rank += minors[j] < minors[i] ? 1 : 0;
    final_order[rank] = order[i];
  }
};

}  // namespace launches

template <class F, class... Arguments>
void CudaExecutor::launch(std::size_t count, std::size_t grain, const F& f,
                          const Arguments&... arguments) const {
  for (std::size_t begin = 0; begin < count; begin += launches::most_items(grain)) {
    const std::size_t size = std::min(count - begin, launches::most_items(grain));
    const auto blocks = static_cast<unsigned>((size + launches::kThreads - 1) / launches::kThreads);
    before_launch();
    launches::each<<<blocks, launches::kThreads, 0, gpu_->stream()>>>(begin, begin + size, f, arguments...);
    after_launch();
  }
}

template <class F>
void CudaExecutor::for_each(std::size_t count, const F& f, std::size_t grain) const {
  launch(count, grain, f);
}

template <class T, class Map, class Combine>
T CudaExecutor::reduce(std::size_t count, const T& zero, const Map& map, const Combine& combine,
                       std::size_t grain) const {
  T* const totals = static_cast<T*>(gpu_->mailbox());
  const std::size_t most_blocks =
      std::min<std::size_t>(16 * gpu_->multiprocessors(), Gpu::kMailboxBytes / sizeof(T));
  T total = zero;
  for (std::size_t begin = 0; begin < count; begin += launches::most_items(grain)) {
    const std::size_t size = std::min(count - begin, launches::most_items(grain));
    const auto blocks =
        static_cast<unsigned>(std::min((size + launches::kThreads - 1) / launches::kThreads, most_blocks));
    before_launch();
    launches::reduce<<<blocks, launches::kThreads, 0, gpu_->stream()>>>(begin, begin + size, zero, map,
                                                                        combine, totals);
    after_launch();
    wait();
    for (unsigned block = 0; block < blocks; ++block) total = combine(total, totals[block]);
  }
  return total;
}

template <class F, class... T, std::size_t... kQueue>
void CudaExecutor::emit_in_turn(std::size_t count, const F& f, std::index_sequence<kQueue...>,
                                Queue<T>&... queues) const {
  static_assert(sizeof...(T) <= Gpu::kCounters);
  constexpr std::size_t kGrainOfEmit = 128;
  auto* const added = static_cast<unsigned long long*>(gpu_->mailbox());
  for (bool fitted = count == 0; !fitted;) {
    launch(count, kGrainOfEmit, f,
           Sink<T>(queues.storage.data() + queues.size, queues.room(), gpu_->counters() + kQueue)...);
    gpu_->move_counters_to_mailbox();
    wait();
    fitted = make_room_or_keep(*this, added, queues...);
  }
}

// Only keys and positions move. Minor keys seldom matter, so the radix sort gives them passes of their own
// only if major keys tie at length.
template <class T, class KeyOf, class Consume>
void CudaExecutor::sort(std::span<const Buffer<T>> pieces, const KeyOf& key_of, KeyBits key_bits,
                        const Consume& consume) const {
  std::size_t count = 0;
  std::vector<std::uint64_t> table(2 * pieces.size());
  for (std::size_t piece = 0; piece < pieces.size(); count += pieces[piece++].size()) {
    table[piece] = count;
    table[pieces.size() + piece] = reinterpret_cast<std::uint64_t>(pieces[piece].data());
  }
  if (count == 0) return;
  if (count > UINT32_MAX) throw GpuFull("the GPU sorts at most 2^32 rows at once. Run this job on the CPU.");
  const auto uploaded = pieces.size() > 1 ? input<std::uint64_t>(table) : Buffer<const std::uint64_t>();
  const launches::Pieces<T> items{uploaded.data(), pieces.size(), pieces[0].data()};
  // The limit of a batch lets small tests reach the radix sort.
  if (count <= std::min(launches::kMostToMerge, batch_size())) {
    const Buffer<NumberedKey> keys = allocate<NumberedKey>(count);
    for_each(count, launches::NumberKeys<T, KeyOf>{items, key_of, keys.data()});
    gpu_->merge_sort(keys.data(), count);
    return for_each(count, launches::ConsumeByKeys<T, Consume>{items, keys.data(), consume});
  }
  const Buffer<std::uint64_t> key_storage = allocate<std::uint64_t>(2 * count);
  const Buffer<std::uint32_t> order_storage = allocate<std::uint32_t>(2 * count);
  std::uint64_t* keys[2] = {key_storage.data(), key_storage.data() + count};
  std::uint32_t* order[2] = {order_storage.data(), order_storage.data() + count};
  const auto sort_by = [&](bool minor, bool first_pass) {
    for_each(count, launches::FillKeys<T, KeyOf>{items, key_of, keys[0], order[0], first_pass, minor});
    gpu_->radix_sort(keys, order, count, std::max(minor ? key_bits.minor : key_bits.major, 1));
  };
  sort_by(false, true);
  if (key_bits.minor != 0) {
    const std::size_t starts = count - std::min(count, launches::kLongestTie);
    if (reduce(starts, std::uint64_t{0}, launches::StartsLongTie{keys[0]}) != 0) {
      sort_by(true, false);
      sort_by(false, false);  // It is stable.
    } else {
      for_each(count, launches::FillTiedMinors<T, KeyOf>{items, key_of, keys[0], order[0], count, keys[1]});
      for_each(count, launches::BreakTies{keys[0], keys[1], order[0], count, order[1]},
               launches::kLongestTie);
      std::swap(order[0], order[1]);
    }
  }
  for_each(count, launches::ConsumeInOrder<T, Consume>{items, order[0], consume});
}

}  // namespace geoarc
