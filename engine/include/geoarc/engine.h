// The engine owns threads, the GPU and pooled memory. Every bulk call takes one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "geoarc/column.h"

namespace geoarc {

enum class Device : std::uint8_t { kAuto, kCpu, kGpu };

// Vector instructions for the CPU path, narrowest first. All give the same bits.
enum class Simd : std::uint8_t { kPortable, kAvx2, kAvx512 };

struct EngineOptions {
  Device device = Device::kAuto;  // kAuto picks for each call what finishes first, GPU start-up counted.
  int threads = 0;                // 0: as many as the process may use.
  Simd max_simd = Simd::kAvx512;  // The widest set that the processor has is used, up to this one.
  std::size_t batch_size = 0;     // Work items per step; 0 suits the device. It changes no result.
  bool timing = false;            // Fill CallReport::stages, which makes the GPU wait after each kernel.
  // Working memory, past which a job runs in batches. 0: half of memory_cap(), and most of what the GPU
  // has free. Columns that the caller keeps come on top on the host, but count on the GPU, which cannot
  // spill.
  std::size_t memory_bytes = 0;
  std::size_t gpu_memory_bytes = 0;
  // Hears the fraction done after each batch, and every 20 ms or so between, on the calling thread. To cancel
  // the call it throws, and the caller gets that exception. It must not use the engine.
  std::function<void(double)> progress{};
  void* cuda_stream = nullptr;  // A cudaStream_t for all GPU work. By default the engine makes its own.
  // Where the columns of results are. Memory::kDevice, which needs Device::kGpu, saves their download.
  Memory result_memory = Memory::kHost;
};

struct StageTime {
  std::string name;
  double seconds = 0;
};

struct CallReport {
  Device device = Device::kCpu;
  std::string device_name;  // Such as "CPU, 2 threads, AVX-512" or "NVIDIA H100 80GB HBM3".
  std::vector<StageTime> stages;
  double longest_launch_s = 0;  // With `timing`: of the kernels on the GPU, but for CUB's sorts and sums.
  std::size_t batches = 0;
  std::size_t device_allocations = 0;  // Blocks of device or page-locked memory that the pools lacked.
  std::size_t peak_bytes = 0;          // Most pooled memory in use at once, on the device that ran the call.
};

class EngineState;

// Calls on one engine from several threads take turns. Separate engines run side by side.
class Engine {
 public:
  // Throws DeviceError for Device::kGpu without a usable GPU.
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  const EngineOptions& options() const;
  int threads() const;
  CallReport last_call() const;

  // With Device::kAuto, starts CUDA now if a job on this many vertices would repay it. Call it from another
  // thread while the input loads.
  void prepare(std::size_t expected_vertices);

  // Uninitialised host memory for inputs. With Device::kGpu it is page-locked, and so the fastest to upload.
  template <class T>
  Column<T> allocate(std::size_t count) {
    return {allocate_bytes(count * sizeof(T)), count};
  }

  // A column in that memory with the elements of any contiguous container, View or Column.
  template <class Container>
  auto copy(const Container& elements, Memory to) {
    using Element = std::remove_cvref_t<decltype(*elements.data())>;
    const View<const Element> from(elements);
    return Column<Element>(copy_bytes({std::as_bytes(std::span(from.data(), from.size())), from.memory}, to),
                           from.size(), to);
  }

  // Returns the pools' idle memory to the system.
  void trim();

 private:
  friend EngineState& state_of(const Engine& engine);

  std::shared_ptr<void> allocate_bytes(std::size_t bytes);
  std::shared_ptr<void> copy_bytes(View<const std::byte> from, Memory to);

  std::unique_ptr<EngineState> state_;
};

// How many processors this process may run on, but at most one for each 32 MB of memory_cap() past 96 MB.
int available_threads();

const char* version();
bool built_with_cuda();

// The name of the GPU that an engine would use, if there is one.
std::optional<std::string> find_gpu();

}  // namespace geoarc
