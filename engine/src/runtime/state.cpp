#include "engine/src/runtime/state.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <string>

#include "geoarc/batch.h"
#include "geoarc/error.h"
#include "geoarc/memory.h"
#include "kernels/executor/gpu.h"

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

// It takes some 30 microseconds. The fastest of several tries is one that nothing interrupted.
double measure_cpu_slowness(Simd simd) {
  constexpr std::size_t kPairs = 256;
  const std::vector<LonLat> from(kPairs, {8.57, 50.03});
  const std::vector<LonLat> to(kPairs, {-73.78, 40.64});
  std::vector<double> distances_m(kPairs);
  Engine one_thread({.device = Device::kCpu, .threads = 1, .max_simd = simd});
  std::chrono::duration<double> fastest = std::chrono::seconds(1);
  for (int attempt = 0; attempt < 6; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    distance(one_thread, from, to, distances_m);
    fastest = std::min<std::chrono::duration<double>>(fastest, std::chrono::steady_clock::now() - start);
  }
  return fastest.count() / kPairs / kSecondsPerDistance;
}

}  // namespace

Simd widest_simd() {
  static const Simd widest = widest_simd_up_to(Simd::kAvx512);
  return widest;
}

EngineState::EngineState(const EngineOptions& options)
    : options_(options),
      id_(next_engine_id()),
      threads_(options.threads != 0 ? options.threads : available_threads()),
      simd_(widest_simd_up_to(options.max_simd)),
      host_pool_(make_host_pool()),
      host_budget_(options.memory_bytes != 0 ? options.memory_bytes : memory_cap() / 2),
      gpu_is_missing_(!built_with_cuda()) {
  host_pool_->set_capacity(host_budget_);
  if (options.threads < 0 || options.threads > kMostThreads) {
    throw UsageError("the number of threads must be from 0 (all) to " + std::to_string(kMostThreads));
  }
  if (options.result_memory == Memory::kDevice && options.device != Device::kGpu)
    throw UsageError("results can stay on the GPU only in an engine for Device::kGpu");
  if (options.device == Device::kGpu) start_gpu();
}

void EngineState::start_gpu() {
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

bool EngineState::try_to_start_gpu() {
  try {
    start_gpu();
  } catch (const DeviceError&) {
    gpu_is_missing_ = true;
  }
  return !gpu_is_missing_;
}

Machine EngineState::machine() {
  if (!cpu_slowness_) cpu_slowness_ = measure_cpu_slowness(simd_);
  Machine machine{.threads = threads_, .cpu_slowness = *cpu_slowness_, .gpu_is_started = gpu_ != nullptr};
  if (gpu_) {
    machine.multiprocessors = gpu_->multiprocessors();
    machine.float_to_double_speed = gpu_->float_to_double_speed();
  }
  return machine;
}

Device EngineState::choose_by_time(const Workload& workload) {
  constexpr double kLessThanOneLaunchSeconds = 5e-6;
  const bool is_tiny = workload.thread_seconds < kLessThanOneLaunchSeconds && workload.to_index_on_cpu == 0;
  if (is_tiny || gpu_is_missing_ || choice_.choose(workload, machine()) == Device::kCpu) return Device::kCpu;
  // Once it has started, its real speed is known.
  return gpu_ ? Device::kGpu : (try_to_start_gpu() ? choice_.choose(workload, machine()) : Device::kCpu);
}

Device EngineState::choose(const Workload& workload) {
  if (workload.bound_to == Device::kGpu) {
    if (options_.device == Device::kCpu)
      throw UsageError("an engine for the CPU cannot use arrays on the GPU");
    start_gpu();
  }
  if (workload.bound_to) return *workload.bound_to;
  return options_.device == Device::kAuto ? choose_by_time(workload) : options_.device;
}

Device EngineState::device_for(const Workload& workload) {
  const std::lock_guard lock(mutex_);
  return choose(workload);
}

std::size_t EngineState::budget(Device device) const {
  return device == Device::kGpu ? gpu_budget_ : host_budget_;
}

void EngineState::count_batch() {
  const std::lock_guard lock(mutex_);
  ++report_.batches;
}

std::future<Column<LonLat>> EngineState::start_upload([[maybe_unused]] std::span<const LonLat> vertices) {
#ifdef GEOARC_WITH_CUDA
  const Call call(*this, {.bound_to = Device::kGpu, .continues = true});
  gpu_->wait();  // The caller's kernels may still read a result's block that is back in the pool.
  if (!uploader_) uploader_ = std::make_shared<Gpu>(nullptr, threads_);
  const Column<LonLat> uploaded(gpu_->device_pool().take(vertices.size_bytes()), vertices.size(),
                                Memory::kDevice);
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

void EngineState::with_gpu([[maybe_unused]] const std::function<void(Gpu&)>& work) {
  const Call call(*this, {.bound_to = Device::kGpu, .continues = true});
#ifdef GEOARC_WITH_CUDA
  work(*gpu_);
  gpu_->wait();
#endif
}

std::shared_ptr<void> EngineState::allocate(std::size_t bytes, Memory memory) {
  if (memory == Memory::kHost) return host_pool_->take(bytes, Pool::For::kCaller);
  std::shared_ptr<void> block;
  with_gpu([&](Gpu& gpu) { block = gpu.device_pool().take(bytes); });
  return block;
}

void EngineState::copy(View<const std::byte> from, void* to, Memory to_memory) {
  if (from.memory == Memory::kHost && to_memory == Memory::kHost) {
    std::ranges::copy(from, static_cast<std::byte*>(to));
    return;
  }
  with_gpu([&]([[maybe_unused]] Gpu& gpu) {
#ifdef GEOARC_WITH_CUDA
    gpu.upload(from.data(), from.size(), to);
#endif
  });
}

void EngineState::add_to_each(View<std::int64_t> numbers, std::int64_t amount) {
  if (amount == 0) return;
  if (numbers.memory == Memory::kHost) {
    for (std::int64_t& number : numbers) number += amount;
    return;
  }
  with_gpu([&]([[maybe_unused]] Gpu& gpu) {
#ifdef GEOARC_WITH_CUDA
    gpu.add_to_each(numbers.data(), numbers.size(), amount);
#endif
  });
}

EngineState::Call::Call(EngineState& state, const Workload& workload)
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

EngineState::Call::~Call() {
  CallReport& report = state_.report_;
  report.stages = clock_.take_stages();
  report.longest_launch_s = std::max(report.longest_launch_s, clock_.longest_launch_s());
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
