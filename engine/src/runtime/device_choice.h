// How Device::kAuto picks a device for each call. docs/performance.md compares its picks with measured times.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/error.h"

namespace geoarc {

// On one thread of a CPU whose slowness is 1.
inline constexpr double kSecondsPerDistance = 17e-9;
inline constexpr double kIndexSecondsPerVertex = 8e-9;

// Estimates within a factor of two will do.
struct Workload {
  double thread_seconds = 0;         // On one thread of a CPU whose slowness is 1.
  std::size_t transfer_bytes = 0;    // To the GPU and back.
  int round_trips = 1;               // How often the host waits for the GPU.
  double longest_walks_s = 0;        // What its slowest GPU threads take, however few they are.
  std::optional<Device> bound_to{};  // Where inputs already are.
  std::size_t to_index_on_cpu = 0, to_index_on_gpu = 0;  // Vertices of kept indexes that are not yet there.
  // Each builds one of those indexes on a device, and returns false if the GPU lacks the room.
  std::vector<std::function<bool(Device)>> indexes_to_bring{};

  // For one step of a longer call:
  bool continues = false;             // It adds to the last step's report.
  std::size_t host_limit = SIZE_MAX;  // It throws OverLimit rather than take more pooled host memory.
  double done_before = 0;             // For progress.
  std::size_t* peak_bytes = nullptr;  // Raised to what it took on its device.

  template <class T>
  void add_input(View<T> elements) {
    if (elements.memory == Memory::kDevice) {
      bind(Device::kGpu);
    } else {
      transfer_bytes += elements.size_bytes();
    }
  }

  void bind(Device device) {
    if (bound_to && *bound_to != device)
      throw UsageError("one input is on the GPU, and another's index on the CPU");
    bound_to = device;
  }
};

// The constants are from an H100 and its host. Until CUDA has started, the GPU is taken to be such a one.
struct Machine {
  int threads = 1;
  double cpu_slowness = 1;
  bool gpu_is_started = false;
  int multiprocessors = 132;
  int float_to_double_speed = 2;

  double cpu_s(const Workload& work) const {
    constexpr double kWakeSeconds = 30e-6;  // A step that waits for the GPU waits for the threads instead.
    const double alone_s = cpu_slowness * work.thread_seconds;
    return std::min(alone_s, alone_s / threads + work.round_trips * kWakeSeconds);
  }

  double gpu_s(const Workload& work) const {
    constexpr double kRoundTripSeconds = 15e-6;
    constexpr double kThreadsPerMultiprocessor = 1.2;
    constexpr double kShareOfDoubles = 0.25;  // Of the time, where they run at half the speed of floats.
    const double bytes_per_second = std::min(8e9 * threads, 25e9);  // Pageable memory is copied by threads.
    const double slowness = std::max(1.0, kShareOfDoubles * float_to_double_speed / 2);
    return work.round_trips * kRoundTripSeconds +
           static_cast<double>(work.transfer_bytes) / bytes_per_second +
           slowness *
               (work.longest_walks_s + work.thread_seconds / (kThreadsPerMultiprocessor * multiprocessors));
  }

  // What is paid once, before this work can run there.
  double setup_s(const Workload& work, Device device) const {
    constexpr double kStartSeconds = 0.35;
    const std::size_t vertices = device == Device::kGpu ? work.to_index_on_gpu : work.to_index_on_cpu;
    const Workload indexing{.thread_seconds = 1.5 * kIndexSecondsPerVertex * static_cast<double>(vertices),
                            .transfer_bytes = 2 * sizeof(double) * vertices,
                            .round_trips = vertices == 0 ? 0 : 5};
    return device == Device::kCpu ? cpu_s(indexing) : gpu_s(indexing) + (gpu_is_started ? 0 : kStartSeconds);
  }
};

// The faster device may need setting up. That is paid once this call and the earlier ones together would have
// saved as much, so no run of calls takes over twice as long as foresight would make it.
class DeviceChoice {
 public:
  Device choose(const Workload& work, const Machine& machine) {
    const double gpu_saves_s = machine.cpu_s(work) - machine.gpu_s(work);
    const Device faster = gpu_saves_s > 0 ? Device::kGpu : Device::kCpu;
    const Device slower = gpu_saves_s > 0 ? Device::kCpu : Device::kGpu;
    const double setup_s = machine.setup_s(work, faster) - machine.setup_s(work, slower);
    if (setup_s <= 0) return faster;
    double& forgone_s = faster == Device::kGpu ? forgone_on_gpu_s_ : forgone_on_cpu_s_;
    forgone_s += std::abs(gpu_saves_s);
    if (forgone_s < setup_s) return slower;
    forgone_s = 0;
    return faster;
  }

 private:
  double forgone_on_cpu_s_ = 0, forgone_on_gpu_s_ = 0;
};

}  // namespace geoarc
