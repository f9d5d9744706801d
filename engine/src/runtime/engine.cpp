#include "geoarc/engine.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <thread>

#include "engine/src/runtime/container.h"
#include "engine/src/runtime/state.h"
#include "geoarc/error.h"
#include "geoarc/geometry.h"
#include "geoarc/memory.h"

namespace geoarc {

Engine::Engine(const EngineOptions& options) : state_(std::make_unique<EngineState>(options)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const EngineOptions& Engine::options() const { return state_->options_; }

int Engine::threads() const { return state_->threads_; }

CallReport Engine::last_call() const {
  constexpr std::array kSimdNames{"portable code", "AVX2", "AVX-512"};
  const std::lock_guard lock(state_->mutex_);
  CallReport report = state_->report_;
  report.device_name = "CPU, " + std::to_string(threads()) + (threads() == 1 ? " thread, " : " threads, ") +
                       kSimdNames.at(static_cast<std::size_t>(state_->simd_));
#ifdef GEOARC_WITH_CUDA
  if (report.device == Device::kGpu) report.device_name = state_->gpu_->name();
#endif
  return report;
}

void Engine::prepare(std::size_t expected_vertices) {
  constexpr double kSecondsPerVertex = 1.5 * kIndexSecondsPerVertex;  // Hardly any job takes less.
  const Workload workload{.thread_seconds = kSecondsPerVertex * static_cast<double>(expected_vertices),
                          .transfer_bytes = expected_vertices * sizeof(LonLat)};
  const std::lock_guard lock(state_->mutex_);
  if (options().device != Device::kAuto || state_->gpu_is_missing_) return;
  if (DeviceChoice().choose(workload, state_->machine()) == Device::kGpu) state_->try_to_start_gpu();
}

std::shared_ptr<void> Engine::allocate_bytes(std::size_t bytes) {
#ifdef GEOARC_WITH_CUDA
  if (options().device == Device::kGpu) {
    const BorrowedContext borrowed(state_->gpu_->context());
    return state_->gpu_->page_locked_pool().take(bytes, Pool::For::kCaller);
  }
#endif
  return state_->allocate(bytes, Memory::kHost);
}

std::shared_ptr<void> Engine::copy_bytes(View<const std::byte> from, Memory to) {
  std::shared_ptr<void> block = state_->allocate(from.size(), to);
  state_->copy(from, block.get(), to);
  return block;
}

void Engine::trim() {
  const std::lock_guard lock(state_->mutex_);
  state_->host_pool_->trim();
#ifdef GEOARC_WITH_CUDA
  if (state_->gpu_) {
    state_->gpu_->device_pool().trim();
    state_->gpu_->page_locked_pool().trim();
  }
#endif
}

// Threads beyond a quota use it up early in each period, and then all stand still. Under a small cap on
// memory, they would touch spilled pages faster than those are dropped.
int available_threads() {
  constexpr std::size_t kBytesPerThread = std::size_t{32} << 20;
  static const int processors = read_container_limits().processors;
  const std::size_t shares =
      std::max<std::size_t>(memory_cap() / kBytesPerThread, 4) - 3;  // The program takes three.
  const auto quota = static_cast<int>(std::min<std::size_t>(shares, processors));
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return std::min(CPU_COUNT(&allowed), quota);
#endif
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, quota);
}

const char* version() { return GEOARC_VERSION; }

#ifdef GEOARC_WITH_CUDA

bool built_with_cuda() { return true; }

std::optional<std::string> find_gpu() {
  try {
    return Gpu::find();
  } catch (const DeviceError&) {
    return std::nullopt;
  }
}

#else

bool built_with_cuda() { return false; }

std::optional<std::string> find_gpu() { return std::nullopt; }

#endif

}  // namespace geoarc
