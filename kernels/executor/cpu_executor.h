// Runs pipelines on CPU threads. This file also documents the interface, which CudaExecutor shares.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>
#include <vector>

#include "geoarc/engine.h"
#include "kernels/executor/buffer.h"
#include "kernels/executor/call_watch.h"
#include "kernels/executor/cpu_sort.h"
#include "kernels/executor/cpu_threads.h"
#include "kernels/executor/pool.h"
#include "kernels/executor/stage_clock.h"

namespace geoarc {

// A cheap handle. kSimd only tells the back ends' types apart.
template <Simd kSimd>
class CpuExecutor {
 public:
  static constexpr Device kDevice = Device::kCpu;
  // Items that one thread takes at a time, unless a call says that they are heavier than about 10 ns each.
  static constexpr std::size_t kGrain = 4096;
  // Consecutive items that should share a thread, where they can share work such as a bisection.
  static constexpr std::size_t kRunOfItems = 128;

  CpuExecutor(Pool& pool, int threads, std::size_t batch_size, StageClock* clock, CallWatch* watch)
      : pool_(&pool), threads_(threads), batch_size_(batch_size), clock_(clock), watch_(watch) {}

  // How many items a multi-step search should take at a time: here, what stays in cache.
  std::size_t batch_size() const { return batch_size_ != 0 ? batch_size_ : 1024; }
  // How many steps one thread may take on one item before it should split the work.
  std::size_t longest_walk() const {
    return batch_size_ != 0 ? std::min<std::size_t>(batch_size_, 256) : 65536;
  }

  void end_stage(const char* name) const {
    if (clock_ != nullptr) clock_->end_stage(name);
  }

  // Uninitialised.
  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    return {pool_->take(count * sizeof(T)), count};
  }

  // A caller's array where kernels can read it. It must stay unchanged while the buffer is in use.
  template <class T>
  Buffer<const T> input(View<const T> elements) const {
    return borrow<const T>(elements);
  }

  // Calls uploads() and then work(), which must not need them. The GPU does the two at once.
  template <class Uploads, class Work>
  void overlap(const Uploads& uploads, const Work& work) const {
    uploads();
    work();
  }

  // A buffer where host code can read it, once wait() has returned.
  template <class T>
  Column<T> start_download(const Buffer<T>& buffer) const {
    return buffer;
  }
  // The same for a result's column, unless the engine leaves those on the device.
  template <class T>
  Column<T> start_result(const Buffer<T>& buffer) const {
    return buffer;
  }
  void wait() const {}

  template <class T>
  Column<T> download(const Buffer<T>& buffer) const {
    return buffer;
  }

  template <class T>
  void copy(const T* from, std::size_t count, T* to) const {
    std::copy_n(from, count, to);
  }

  // Calls f(i) for each i below count, in any order. Here and in emit(), an F::kMostRegisters limits each GPU
  // thread, so that more run at once. That slows some kernels, so set it only by measurement.
  template <class F>
  void for_each(std::size_t count, const F& f, std::size_t grain = kGrain) const {
    for_ranges(count, grain, [&](std::size_t begin, std::size_t end, int) {
      const F local = f;  // The compiler then knows that stores do not change it.
      for (std::size_t i = begin; i < end; ++i) local(i);
    });
  }

  // Combines map(i) over all i, calling each once. `combine` must be associative and commutative, exactly,
  // and `zero` its identity.
  template <class T, class Map, class Combine = Plus>
  T reduce(std::size_t count, const T& zero, const Map& map, const Combine& combine = {},
           std::size_t grain = kGrain) const {
    std::vector<T> totals(threads_, zero);
    for_ranges(count, grain, [&](std::size_t begin, std::size_t end, int thread) {
      const Map local = map;
      T total = zero;
      for (std::size_t i = begin; i < end; ++i) total = combine(total, local(i));
      totals[thread] = combine(totals[thread], total);
    });
    for (int thread = 1; thread < threads_; ++thread) totals[0] = combine(totals[0], totals[thread]);
    return totals[0];
  }

  // Replaces each value with the sum of those before it. For std::uint64_t and FixedAngle.
  template <class T>
  void exclusive_scan(const Buffer<T>& values) const {
    constexpr std::size_t kBlock = std::size_t{1} << 16;
    T* const data = values.data();
    std::vector<T> bases(values.size() / kBlock + 2);
    for_ranges(values.size() / kBlock * kBlock, kBlock, [&](std::size_t begin, std::size_t end, int) {
      T sum = 0;
      for (std::size_t i = begin; i < end; ++i) sum += data[i];
      bases[begin / kBlock + 1] = sum;
    });
    for (std::size_t block = 1; block < bases.size(); ++block) bases[block] += bases[block - 1];
    for_ranges(values.size(), kBlock, [&](std::size_t begin, std::size_t end, int) {
      T sum = bases[begin / kBlock];
      for (std::size_t i = begin; i < end; ++i) sum += std::exchange(data[i], sum);
    });
  }

  // Calls f(i, a Sink for each queue) for each i. If a queue lacks room it grows and all are called again,
  // so f must have no other effect, and callers should make room for what they expect.
  // If f has look_ahead(i), the CPU calls that first, to fetch what later items will read.
  template <class F, class... T>
  void emit(std::size_t count, const F& f, Queue<T>&... queues) const {
    if (threads_ > 1 && count > kGrain)
      return emit_on_threads(count, f, std::index_sequence_for<T...>(), queues...);
    for (std::size_t begin = 0; begin < count; begin += kGrain) {
      if (watch_ != nullptr) watch_->poll();
      emit_range(begin, std::min(count, begin + kGrain), f, std::index_sequence_for<T...>(), queues...);
    }
  }

  // Calls consume(rank, item) for every item of the pieces, where key_of(item) is a SortKey that gives the
  // rank. Items with equal keys take their ranks in any order. If `consume` has look_ahead(item), the CPU
  // calls that some items earlier.
  template <class T, class KeyOf, class Consume>
  void sort(std::span<const Buffer<T>> pieces, const KeyOf& key_of, KeyBits key_bits,
            const Consume& consume) const {
    CpuSort<T, KeyOf, Consume>(*pool_, threads_, key_of, key_bits, consume).run(pieces);
  }

  // Multi-step work on small batches goes to workers: executors that use one thread each. The GPU is a
  // single worker. A worker's number lets it keep state of its own between tasks.
  int workers() const { return threads_; }
  int worker_number() const { return worker_number_; }
  CpuExecutor as_one_worker() const { return worker(nullptr, 0); }

  // Calls root(worker), and waits for every task that it or they spawn.
  template <class F>
  void run_tasks(const F& root) const {
    if (threads_ == 1) {
      CpuExecutor alone = as_one_worker();
      return root(alone);
    }
    TaskGroup::run(threads_, as_task(root));
  }

  // On a worker: has some worker call task(worker). This one may run other tasks before it returns.
  template <class F>
  void spawn(const F& task) {
    if (group_ == nullptr) return task(*this);
    group_->spawn(as_task(task), worker_number_);
  }

  // Calls f(worker) once with each worker's number.
  template <class F>
  void for_each_worker(const F& f) const {
    run_jobs(threads_, threads_, [&](std::size_t number, int) {
      CpuExecutor one = worker(nullptr, static_cast<int>(number));
      f(one);
    });
  }

 private:
  CpuExecutor worker(TaskGroup* group, int number) const {
    CpuExecutor one(*pool_, 1, batch_size_, nullptr, watch_);
    one.group_ = group;
    one.worker_number_ = number;
    return one;
  }

  template <class F>
  TaskGroup::Task as_task(const F& task) const {
    return [parent = *this, task](TaskGroup& group, int thread) {
      CpuExecutor one = parent.worker(&group, thread);
      task(one);
    };
  }

  // Ranges begin at multiples of the grain, and end at the next.
  template <class F>
  void for_ranges(std::size_t count, std::size_t grain, const F& f) const {
    const std::size_t ranges = (count + grain - 1) / grain;
    run_jobs(threads_, ranges, [&](std::size_t range, int thread) {
      if (watch_ != nullptr) watch_->poll();
      f(range * grain, std::min(count, (range + 1) * grain), thread);
    });
  }

  template <class F, class... T, std::size_t... kQueue>
  [[gnu::noinline]] void emit_range(std::size_t begin, std::size_t end, const F& f,
                                    std::index_sequence<kQueue...>, Queue<T>&... queues) const {
    const F local = f;
    for (bool fitted = false; !fitted;) {
      unsigned long long added[sizeof...(T)] = {};
      const std::tuple sinks{Sink<T>(queues.storage.data() + queues.size, queues.room(), added + kQueue)...};
      for (std::size_t i = begin; i < end; ++i) {
        if constexpr (requires { local.look_ahead(i); }) local.look_ahead(i);
        local(i, std::get<kQueue>(sinks)...);
      }
      fitted = make_room_or_keep(*this, added, queues...);
    }
  }

  // Each thread gathers a range's items apart, since a counter that all share would be the whole cost.
  template <class F, class... T, std::size_t... kQueue>
  void emit_on_threads(std::size_t count, const F& f, std::index_sequence<kQueue...> each,
                       Queue<T>&... queues) const {
    std::vector<std::tuple<Queue<T>...>> apart(threads_);
    for (bool fitted = false; !fitted;) {
      unsigned long long added[sizeof...(T)] = {};
      for_ranges(count, kGrain, [&](std::size_t begin, std::size_t end, int thread) {
        auto& own = apart[thread];
        (std::get<kQueue>(own).make_room(*this, kGrain), ...);
        emit_range(begin, end, f, each, std::get<kQueue>(own)...);
        (hand_in(std::get<kQueue>(own), queues, added[kQueue]), ...);
      });
      fitted = make_room_or_keep(*this, added, queues...);
    }
  }

  template <class T>
  static void hand_in(Queue<T>& own, const Queue<T>& all, unsigned long long& added) {
    const std::size_t count = std::exchange(own.size, 0);
    const std::size_t first = __atomic_fetch_add(&added, count, __ATOMIC_RELAXED);
    if (first + count <= all.room()) std::copy_n(own.data(), count, all.storage.data() + all.size + first);
  }

  Pool* pool_;
  int threads_;
  std::size_t batch_size_;
  StageClock* clock_;
  CallWatch* watch_;
  TaskGroup* group_ = nullptr;
  int worker_number_ = 0;
};

}  // namespace geoarc
