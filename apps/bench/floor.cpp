#include "floor.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace geoarc::bench {
namespace {

constexpr std::size_t kProbeBytes = std::size_t{1} << 30;  // Past any cache.

double best_rate(const std::function<void()>& move_bytes) {
  double best = 0;
  for (int trial = 0; trial < 4; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    move_bytes();
    best = std::max(
        best, kProbeBytes / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// One word of each cache line is enough to fetch it.
double host_rate(int threads) {
  const std::vector<std::uint64_t> words(kProbeBytes / 8, 1);
  return best_rate([&] {
    std::uint64_t sum = 0;
#pragma omp parallel for num_threads(threads) reduction(+ : sum)
    for (std::size_t i = 0; i < words.size(); i += 8) sum += words[i];
    [[maybe_unused]] const volatile std::uint64_t used = sum;
  });
}

double upload_rate(Memory from) {
  Engine gpu({.device = Device::kGpu});
  Column<std::byte> source = gpu.allocate<std::byte>(kProbeBytes);
  if (from == Memory::kDevice) source = gpu.copy(source, from);
  // A copy within the device both reads and writes there.
  return (from == Memory::kDevice ? 2 : 1) * best_rate([&] { gpu.copy(source, Memory::kDevice); });
}

double gpu_rate(Memory memory) {
  static const double bus = upload_rate(Memory::kHost);
  static const double own = upload_rate(Memory::kDevice);
  return memory == Memory::kHost ? bus : own;
}

}  // namespace

double floor_s(Engine& engine, std::size_t input_bytes, Memory input_memory, std::size_t result_bytes) {
  if (engine.last_call().device == Device::kCpu) {
    static const double rate = host_rate(engine.threads());
    return static_cast<double>(input_bytes + result_bytes) / rate;
  }
  return static_cast<double>(input_bytes) / gpu_rate(input_memory) +
         static_cast<double>(result_bytes) / gpu_rate(engine.options().result_memory);
}

}  // namespace geoarc::bench
