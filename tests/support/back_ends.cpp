#include "support/back_ends.h"

#include <algorithm>

namespace geoarc::test {
namespace {

// CTest picks the GPU's tests by the "gpu" that their names start with.
const BackEnd kBackEnds[] = {
    {"portable", {.device = Device::kCpu, .threads = 1, .max_simd = Simd::kPortable}},
    {"avx2", {.device = Device::kCpu, .threads = 1, .max_simd = Simd::kAvx2}},
    {"avx512", {.device = Device::kCpu, .threads = 1, .max_simd = Simd::kAvx512}},
    {"three_threads", {.device = Device::kCpu, .threads = 3}},
    {"tiny_batches", {.device = Device::kCpu, .threads = 3, .batch_size = 5}},
    {"little_memory", {.device = Device::kCpu, .threads = 2, .memory_bytes = 4096}},
    {"gpu", {.device = Device::kGpu}},
    {"gpu_little_memory", {.device = Device::kGpu, .gpu_memory_bytes = 12 << 20}},
    {"gpu_small_batches", {.device = Device::kGpu, .batch_size = 300}},
};

bool processor_has(Simd simd) {
#ifdef __x86_64__
  if (simd == Simd::kAvx2) return __builtin_cpu_supports("avx2");
  if (simd == Simd::kAvx512) return __builtin_cpu_supports("avx512f");
#endif
  return simd == Simd::kPortable;
}

}  // namespace

void EveryBackEnd::SetUp() {
  const EngineOptions& options = GetParam().options;
  if (on_gpu() && !find_gpu()) GTEST_SKIP() << "There is no GPU to test.";
  // With one thread, the point is the instruction set. With more, the widest at hand will do.
  if (options.threads == 1 && !processor_has(options.max_simd)) GTEST_SKIP() << "The processor lacks it.";
  engine_.emplace(options);
}

Engine reference_engine() { return Engine({.device = Device::kCpu, .threads = 1}); }

bool had_stage(const Engine& engine, const char* name) {
  const CallReport report = engine.last_call();
  return std::ranges::find(report.stages, name, &StageTime::name) != report.stages.end();
}

void PrintTo(const BackEnd& back_end, std::ostream* stream) { *stream << back_end.name; }

INSTANTIATE_TEST_SUITE_P(, EveryBackEnd, testing::ValuesIn(kBackEnds), testing::PrintToStringParamName());

}  // namespace geoarc::test
