#include "engine/src/state.h"

#include <algorithm>
#include <atomic>
#include <string>

#include "geoarc/error.h"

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
      threads_(options.threads != 0 ? options.threads : default_thread_count()),
      simd_(widest_simd_up_to(options.max_simd)),
      host_pool_(make_host_pool()) {
  if (options.threads < 0 || options.threads > kMostThreads) {
    throw UsageError("the number of threads must be from 0 (all) to " + std::to_string(kMostThreads));
  }
  if (options.device == Device::kGpu) start_gpu();
}

void Engine::State::start_gpu() {
#ifdef GEOARC_WITH_CUDA
  if (!gpu_) gpu_ = std::make_shared<Gpu>(options_.cuda_stream, threads_);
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

Engine::State::Call::Call(State& state, const Workload& workload) : state_(state), lock_(state.mutex_) {
  if (workload.continues) earlier_ = state.report_;
  state.report_.device = state.choose(workload);
  state.host_pool_->begin_call();
#ifdef GEOARC_WITH_CUDA
  if (device() == Device::kGpu) {
    callers_gpu_ = state.gpu_->make_current();
    state.gpu_->device_pool().begin_call();
    state.gpu_->page_locked_pool().begin_call();
    if (!workload.continues) clock_.end_stage("start GPU");
  }
#endif
}

Engine::State::Call::~Call() {
  CallReport& report = state_.report_;
  report.stages = clock_.stages();
  report.device_allocations = 0;
  report.peak_bytes = state_.host_pool_->usage().peak_bytes;
#ifdef GEOARC_WITH_CUDA
  if (device() == Device::kGpu) {
    const Gpu& gpu = *state_.gpu_;
    gpu.wait_ignoring_failure();  // After an exception, copies from the caller's arrays may still be queued.
    Gpu::restore_current(callers_gpu_);
    report.device_allocations =
        gpu.device_pool().usage().allocations + gpu.page_locked_pool().usage().allocations;
    report.peak_bytes = gpu.device_pool().usage().peak_bytes;
  }
#endif
  report.stages.insert(report.stages.begin(), earlier_.stages.begin(), earlier_.stages.end());
  report.device_allocations += earlier_.device_allocations;
  report.peak_bytes = std::max(report.peak_bytes, earlier_.peak_bytes);
}

}  // namespace geoarc
