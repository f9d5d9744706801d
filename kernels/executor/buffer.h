// Arrays in an executor's memory. On the GPU, host code may pass their pointers on but not read through them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "geoarc/column.h"
#include "kernels/target.h"

namespace geoarc {

template <class T>
using Buffer = Column<T>;

// Shares the storage of `whole`.
template <class T>
Buffer<T> slice(const Buffer<T>& whole, std::size_t first, std::size_t count) {
  return {std::shared_ptr<void>(whole.block(), const_cast<std::remove_const_t<T>*>(whole.data() + first)),
          count, whole.memory()};
}

// Owns nothing.
template <class T>
Buffer<T> borrow(View<T> elements) {
  return {
      std::shared_ptr<void>(std::shared_ptr<void>(), const_cast<std::remove_const_t<T>*>(elements.data())),
      elements.size(), elements.memory};
}

// A growing list that kernels append to, in no particular order: see Executor::emit.
template <class T>
struct Queue {
  Buffer<T> storage;
  std::size_t size = 0;

  const T* data() const { return storage.data(); }
  std::size_t room() const { return storage.size() - size; }

  template <class Exec>
  void make_room(Exec& exec, std::size_t count) {
    if (count <= room()) return;
    const Buffer<T> larger = exec.template allocate<T>(std::max(size + count, 2 * size));
    exec.copy(data(), size, larger.data());
    storage = larger;
  }

  // Hands over the items, and leaves the queue without storage.
  Buffer<T> take() { return slice(std::exchange(storage, {}), 0, std::exchange(size, 0)); }

  // Hands over the items in a buffer of their own size, and keeps the storage.
  template <class Exec>
  Buffer<T> take_copy(Exec& exec) {
    const Buffer<T> exact = exec.template allocate<T>(size);
    exec.copy(data(), std::exchange(size, 0), exact.data());
    return exact;
  }
};

// After a kernel has counted what it added to each queue: true, and they keep it, if all had the room.
template <class Exec, class... T>
bool make_room_or_keep(Exec& exec, const unsigned long long* added, Queue<T>&... queues) {
  const unsigned long long* next = added;
  const bool fitted = ((*next++ <= queues.room()) && ...);
  ((fitted ? void(queues.size += *added++) : queues.make_room(exec, *added++)), ...);
  return fitted;
}

// A kernel's end of a queue. Items past the capacity are counted but not stored, and the kernel is run again.
template <class T>
class Sink {
 public:
  Sink(T* items, std::size_t capacity, unsigned long long* count)
      : items_(items), capacity_(capacity), count_(count) {}

  // Room for `count` items, fewer than 128, or null.
  GEOARC_INLINE T* claim(unsigned count) const {
    const unsigned long long first = advance(count);
    return first + count <= capacity_ ? items_ + first : nullptr;
  }

  // Only for the CPU, where one thread has the sink.
  GEOARC_INLINE bool has_room(unsigned count) const { return *count_ + count <= capacity_; }

  GEOARC_INLINE void push(const T& item) const {
    if (T* slot = claim(1)) *slot = item;
  }

 private:
  GEOARC_INLINE unsigned long long advance(unsigned count) const {
#ifdef __CUDA_ARCH__
    // One atomic for all the warp's threads that are here with the same counter.
    const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(count_));
    const unsigned lower = (1U << (threadIdx.x % 32)) - 1;
    unsigned before = 0;
    unsigned total = 0;
#pragma unroll
    for (int bit = 0; bit < 7; ++bit) {
      const unsigned votes = __ballot_sync(peers, count >> bit & 1U) & peers;
      before += __popc(votes & lower) << bit;
      total += __popc(votes) << bit;
    }
    unsigned long long first = 0;
    if ((peers & lower) == 0 && total != 0) first = atomicAdd(count_, total);
    return __shfl_sync(peers, first, __ffs(peers) - 1) + before;
#else
    return (*count_ += count) - count;
#endif
  }

  T* items_;
  std::size_t capacity_;
  unsigned long long* count_;
};

template <class T>
std::size_t total_size(const std::vector<Buffer<T>>& buffers) {
  std::size_t size = 0;
  for (const Buffer<T>& buffer : buffers) size += buffer.size();
  return size;
}

// Ordered by major, then minor.
struct SortKey {
  std::uint64_t major, minor;
};

// How many low bits of each word can be set. The GPU makes one pass for every eight.
struct KeyBits {
  int major = 64;
  int minor = 64;
};

// For Executor::reduce.
struct Plus {
  template <class T>
  GEOARC_INLINE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

}  // namespace geoarc
