// Runs pipelines on a GPU. cpu_executor.h documents the interface, and cuda_executor.cuh has the launches.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "kernels/executor/buffer.h"
#include "kernels/executor/call_watch.h"
#include "kernels/executor/gpu.h"
#include "kernels/executor/stage_clock.h"

namespace geoarc {

class CudaExecutor {
 public:
  static constexpr Device kDevice = Device::kGpu;
  static constexpr std::size_t kGrain = 0;
  static constexpr std::size_t kRunOfItems = 1;

  CudaExecutor(Gpu& gpu, std::size_t batch_size, StageClock* clock, CallWatch* watch, Memory result_memory)
      : gpu_(&gpu), batch_size_(batch_size), clock_(clock), watch_(watch), result_memory_(result_memory) {}

  // Enough to hide a launch and its wait, and few enough to stay far from a display's watchdog.
  std::size_t batch_size() const { return batch_size_ != 0 ? batch_size_ : std::size_t{4} << 20; }
  std::size_t longest_walk() const { return std::min<std::size_t>(batch_size(), 256); }

  void end_stage(const char* name) const {
    if (clock_ == nullptr) return;
    wait();
    clock_->end_stage(name);
  }

  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    return {gpu_->device_pool().take(count * sizeof(T)), count, Memory::kDevice};
  }

  template <class T>
  Buffer<const T> input(View<const T> elements) const {
    if (elements.memory == Memory::kDevice) return borrow<const T>(elements);
    const Buffer<T> uploaded = allocate<T>(elements.size());
    gpu_->upload(elements.data(), elements.size_bytes(), uploaded.data());
    return {uploaded.block(), uploaded.size(), Memory::kDevice};
  }

  template <class Uploads, class Work>
  void overlap(const Uploads& uploads, const Work& work) const {
    Gpu::SideStream side(*gpu_);
    uploads();
    side.leave();
    work();
  }

  template <class T>
  Column<T> start_download(const Buffer<T>& buffer) const {
    const Column<T> column(gpu_->page_locked_pool().take(buffer.size() * sizeof(T)), buffer.size());
    gpu_->copy(buffer.data(), buffer.size() * sizeof(T), column.block().get());
    return column;
  }
  template <class T>
  Column<T> start_result(const Buffer<T>& buffer) const {
    return result_memory_ == Memory::kDevice ? buffer : start_download(buffer);
  }
  void wait() const {
    gpu_->wait();
    if (watch_ != nullptr) watch_->poll();
  }

  template <class T>
  Column<T> download(const Buffer<T>& buffer) const {
    const Column<T> column = start_download(buffer);
    if (!column.empty()) wait();
    return column;
  }

  template <class T>
  void copy(const T* from, std::size_t count, T* to) const {
    gpu_->copy(from, count * sizeof(T), to);
  }

  template <class F>
  void for_each(std::size_t count, const F& f, std::size_t grain = kGrain) const;

  template <class T, class Map, class Combine = Plus>
  T reduce(std::size_t count, const T& zero, const Map& map, const Combine& combine = {},
           std::size_t grain = kGrain) const;

  template <class T>
  void exclusive_scan(const Buffer<T>& values) const {
    gpu_->exclusive_scan(values.data(), values.size());
  }

  template <class F, class... T>
  void emit(std::size_t count, const F& f, Queue<T>&... queues) const {
    emit_in_turn(count, f, std::index_sequence_for<T...>(), queues...);
  }

  template <class T, class KeyOf, class Consume>
  void sort(std::span<const Buffer<T>> pieces, const KeyOf& key_of, KeyBits key_bits,
            const Consume& consume) const;

  Gpu& gpu() const { return *gpu_; }  // For primitives that have files of their own.

  static int workers() { return 1; }
  static int worker_number() { return 0; }
  CudaExecutor as_one_worker() const { return *this; }

  template <class F>
  void run_tasks(const F& root) {
    root(*this);
  }
  template <class F>
  void spawn(const F& task) {
    task(*this);
  }
  template <class F>
  void for_each_worker(const F& f) {
    f(*this);
  }

 private:
  void before_launch() const {
    if (clock_ == nullptr) return;
    gpu_->wait();
    clock_->begin_launch();
  }
  void after_launch() const {
    Gpu::check_launch();
    if (clock_ == nullptr) return;
    gpu_->wait();
    clock_->end_launch();
  }

  template <class F, class... T, std::size_t... kQueue>
  void emit_in_turn(std::size_t count, const F& f, std::index_sequence<kQueue...>, Queue<T>&... queues) const;

  template <class F, class... Arguments>
  void launch(std::size_t count, std::size_t grain, const F& f, const Arguments&... arguments) const;

  Gpu* gpu_;
  std::size_t batch_size_;
  StageClock* clock_;
  CallWatch* watch_;
  Memory result_memory_;
};

}  // namespace geoarc
