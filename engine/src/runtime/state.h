// What an Engine owns, and how a call reaches the back end that runs it.
#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/src/runtime/device_choice.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "kernels/executor/cpu_executor.h"

#ifdef GEOARC_WITH_CUDA
#include "kernels/executor/cuda_executor.h"
#endif

namespace geoarc {

class Gpu;

Simd widest_simd();

// Calls f(std::type_identity<CpuExecutor<simd>>()).
template <class F>
decltype(auto) with_simd([[maybe_unused]] Simd simd, const F& f) {
#ifdef GEOARC_WITH_AVX512
  if (simd == Simd::kAvx512) return f(std::type_identity<CpuExecutor<Simd::kAvx512>>());
#endif
#ifdef GEOARC_WITH_AVX2
  if (simd == Simd::kAvx2) return f(std::type_identity<CpuExecutor<Simd::kAvx2>>());
#endif
  return f(std::type_identity<CpuExecutor<Simd::kPortable>>());
}

class EngineState {
 public:
  explicit EngineState(const EngineOptions& options);

  // Picks a device, and returns pipeline(executor). Work that may run anywhere runs on the CPU if the GPU
  // turns out to lack the room.
  template <class Pipeline>
  decltype(auto) run(Workload workload, const Pipeline& pipeline) {
    for (;; workload.bound_to = Device::kCpu) {
      try {
        return run_once(workload, pipeline);
      } catch (const GpuFull&) {
        if (workload.bound_to) throw;
      }
    }
  }

  // The device that run() would pick, and the working memory that a call may use there.
  Device device_for(const Workload& workload);
  std::size_t budget(Device device) const;
  void count_batch();

  // Copies to the GPU on a thread and a stream of its own, while calls run.
  std::future<Column<LonLat>> start_upload(std::span<const LonLat> vertices);

  // For the columns of results, outside run(). Each is complete on return.
  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory = Memory::kHost);
  void copy(View<const std::byte> from, void* to, Memory to_memory);
  void add_to_each(View<std::int64_t> numbers, std::int64_t amount);

  // Tells this engine from every other, past and present.
  std::uint64_t id() const { return id_; }

 private:
  friend class Engine;

  // Holds the engine for one call and writes its report.
  class Call {
   public:
    Call(EngineState& state, const Workload& workload);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    Device device() const { return state_.report_.device; }
    StageClock* clock() { return state_.options_.timing ? &clock_ : nullptr; }
    CallWatch* watch() { return state_.options_.progress ? &watch_ : nullptr; }

   private:
    EngineState& state_;
    std::lock_guard<std::mutex> lock_;
    StageClock clock_;
    CallWatch watch_;
    std::size_t* peak_bytes_;
    int callers_gpu_ = 0;
  };

  template <class Pipeline>
  decltype(auto) run_once(const Workload& workload, const Pipeline& pipeline) {
    Call call(*this, workload);
#ifdef GEOARC_WITH_CUDA
    if (call.device() == Device::kGpu) {
      CudaExecutor exec(*gpu_, options_.batch_size, call.clock(), call.watch(), options_.result_memory);
      return pipeline(exec);
    }
#endif
    return with_simd(simd_, [&](auto type) -> decltype(auto) {
      typename decltype(type)::type exec(*host_pool_, threads_, options_.batch_size, call.clock(),
                                         call.watch());
      return pipeline(exec);
    });
  }

  void with_gpu(const std::function<void(Gpu&)>& work);
  Device choose(const Workload& workload);
  Device choose_by_time(const Workload& workload);
  Machine machine();
  void start_gpu();
  bool try_to_start_gpu();

  EngineOptions options_;
  std::uint64_t id_;
  int threads_;
  Simd simd_;
  std::mutex mutex_;
  std::shared_ptr<Pool> host_pool_;
  std::shared_ptr<Gpu> gpu_, uploader_;
  std::mutex upload_mutex_;
  std::size_t host_budget_, gpu_budget_ = 0;
  bool gpu_is_missing_;
  DeviceChoice choice_;
  std::optional<double> cpu_slowness_;
  CallReport report_;
};

inline EngineState& state_of(const Engine& engine) { return *engine.state_; }

}  // namespace geoarc
