#include "engine/src/state.h"

#include <algorithm>
#include <atomic>
#include <string>

#include "geoarc/error.h"
#include "geoarc/memory.h"

namespace geoarc {
namespace {

constexpr int kMostThreads = 1024;

std::uint64_t next_engine_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Simd widest_simd_up_to([[maybe_unused]] Simd limit) {
#ifdef GEOARC_WITH_AVX512
  if (limit >= Simd::kAvx512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    return Simd::kAvx512;
  }
#endif
#ifdef GEOARC_WITH_AVX2
  if (limit >= Simd::kAvx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    return Simd::kAvx2;
  }
#endif
  return Simd::kPortable;
}

}  // namespace

Simd widest_simd() {
  static const Simd widest = widest_simd_up_to(Simd::kAvx512);
  return widest;
}

void Workload::bind(Device device) {
  if (bound_to && *bound_to != device)
    throw UsageError("one input is on the GPU, and another's index on the CPU");
  bound_to = device;
}

Engine::State::State(const EngineOptions& options)
    : options_(options),
      id_(next_engine_id()),
      threads_(options.threads != 0 ? options.threads : available_threads()),
      simd_(widest_simd_up_to(options.max_simd)),
      host_pool_(make_host_pool()),
      host_budget_(options.memory_bytes != 0 ? options.memory_bytes : memory_cap() / 2) {
  host_pool_->set_capacity(host_budget_);
  if (options.threads < 0 || options.threads > kMostThreads) {
    throw UsageError("the number of threads must be from 0 (all) to " + std::to_string(kMostThreads));
  }
  if (options.device == Device::kGpu) start_gpu();
}

void Engine::State::start_gpu() {
#ifdef GEOARC_WITH_CUDA
  if (gpu_) return;
  gpu_ = std::make_shared<Gpu>(options_.cuda_stream, threads_);
  // The driver takes some for kernels' code and stacks as they first run.
  gpu_budget_ = Gpu::free_bytes() / 8 * 7;
  if (options_.gpu_memory_bytes != 0) gpu_budget_ = std::min(gpu_budget_, options_.gpu_memory_bytes);
  gpu_->device_pool().set_capacity(gpu_budget_);
  gpu_->page_locked_pool().set_capacity(host_budget_);
#else
  throw DeviceError("there is no GPU to use: this geoarc was built without CUDA");
#endif
}

bool Engine::State::try_to_start_gpu() {
  try {
    start_gpu();
  } catch (const DeviceError&) {
    gpu_is_missing_ = true;
  }
  return !gpu_is_missing_;
}

// The constants were measured on an H100's host: see docs/performance.md.
bool Engine::State::gpu_would_pay([[maybe_unused]] const Workload& workload) const {
#ifdef GEOARC_WITH_CUDA
  constexpr double kStartSeconds = 0.35;
  constexpr double kRoundTripSeconds = 25e-6;
  constexpr double kPageableBytesPerSecond = 20e9;
  constexpr double kThreadsPerMultiprocessor = 1.5;  // Where doubles run at half the speed of floats.
  if (options_.device != Device::kAuto || gpu_is_missing_) return false;
  const double multiprocessors = gpu_ ? gpu_->multiprocessors() * 2.0 / gpu_->float_to_double_speed() : 100;
  const double gpu_seconds = (gpu_ ? 0 : kStartSeconds) + workload.round_trips * kRoundTripSeconds +
                             static_cast<double>(workload.transfer_bytes) / kPageableBytesPerSecond +
                             workload.thread_seconds / (kThreadsPerMultiprocessor * multiprocessors);
  return gpu_seconds < workload.thread_seconds / threads_;
#else
  return false;
#endif
}

Device Engine::State::choose(const Workload& workload) {
  if (workload.bound_to == Device::kGpu) {
    if (options_.device == Device::kCpu)
      throw UsageError("an engine for the CPU cannot use arrays on the GPU");
    start_gpu();
  }
  if (workload.bound_to) return *workload.bound_to;
  if (options_.device != Device::kAuto) return options_.device;
  // Once it has started, its real speed is known.
  return gpu_would_pay(workload) && try_to_start_gpu() && gpu_would_pay(workload) ? Device::kGpu
                                                                                  : Device::kCpu;
}

Device Engine::State::device_for(const Workload& workload) {
  const std::lock_guard lock(mutex_);
  return choose(workload);
}

std::size_t Engine::State::budget(Device device) const {
  return device == Device::kGpu ? gpu_budget_ : host_budget_;
}

void Engine::State::count_batch() {
  const std::lock_guard lock(mutex_);
  ++report_.batches;
}

std::future<Column<LonLat>> Engine::State::start_upload([[maybe_unused]] std::span<const LonLat> vertices) {
#ifdef GEOARC_WITH_CUDA
  // Between calls no kernel is queued, so any block from the pool is free for another stream.
  const Call call(*this, {.bound_to = Device::kGpu, .continues = true});
  if (!uploader_) uploader_ = std::make_shared<Gpu>(nullptr, threads_);
  const Column<LonLat> uploaded(gpu_->device_pool().take(vertices.size_bytes()), vertices.size());
  return std::async(std::launch::async, [this, vertices, uploaded] {
    const std::lock_guard lock(upload_mutex_);
    uploader_->make_current();
    uploader_->upload(vertices.data(), vertices.size_bytes(), uploaded.data());
    uploader_->wait();
    return uploaded;
  });
#else
  return {};
#endif
}

Engine::State::Call::Call(State& state, const Workload& workload)
    : state_(state),
      lock_(state.mutex_),
      watch_(state.options_.progress, workload.done_before),
      peak_bytes_(workload.peak_bytes) {
  const Device chosen = state.choose(workload);
  if (!workload.continues) state.report_ = {};
  state.report_.device = chosen;
  clock_.resume(state.report_.stages);
  state.host_pool_->begin_call(workload.host_limit);
#ifdef GEOARC_WITH_CUDA
  if (chosen == Device::kGpu) {
    callers_gpu_ = state.gpu_->make_current();
    state.gpu_->device_pool().begin_call();
    state.gpu_->page_locked_pool().begin_call(workload.host_limit);
  }
#endif
}

Engine::State::Call::~Call() {
  CallReport& report = state_.report_;
  report.stages = clock_.take_stages();
  std::size_t peak_bytes = state_.host_pool_->end_call().peak_bytes;
#ifdef GEOARC_WITH_CUDA
  if (device() == Device::kGpu) {
    const Gpu& gpu = *state_.gpu_;
    gpu.wait_ignoring_failure();  // After an exception, copies from the caller's arrays may still be queued.
    Gpu::restore_current(callers_gpu_);
    const Pool::Usage on_device = gpu.device_pool().end_call();
    report.device_allocations += on_device.allocations + gpu.page_locked_pool().end_call().allocations;
    peak_bytes = on_device.peak_bytes;
  }
#endif
  report.peak_bytes = std::max(report.peak_bytes, peak_bytes);
  if (peak_bytes_ != nullptr) *peak_bytes_ = std::max(*peak_bytes_, peak_bytes);
}

}  // namespace geoarc
