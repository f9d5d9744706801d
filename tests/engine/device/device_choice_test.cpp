#include "engine/src/runtime/device_choice.h"

#include <gtest/gtest.h>

namespace geoarc::test {
namespace {

const Workload kCrossings{.thread_seconds = 0.8, .transfer_bytes = 220'000'000, .round_trips = 29};

// How many calls go to the slower device first.
int calls_before(Device wanted, const Workload& work, const Machine& machine) {
  DeviceChoice choice;
  int calls = 0;
  while (calls < 1'000'000 && choice.choose(work, machine) != wanted) ++calls;
  return calls;
}

TEST(DeviceChoice, StartsTheGpuOnceTheCallsWouldHaveRepaidIt) {
  EXPECT_EQ(calls_before(Device::kGpu, kCrossings, {.threads = 1}), 0);
  EXPECT_EQ(calls_before(Device::kGpu, kCrossings, {.threads = 16, .gpu_is_started = true}), 0);
  const Machine cold{.threads = 16};
  const double lost_s =
      calls_before(Device::kGpu, kCrossings, cold) * (cold.cpu_s(kCrossings) - cold.gpu_s(kCrossings));
  EXPECT_NEAR(lost_s, cold.setup_s(kCrossings, Device::kGpu), 0.05);
}

TEST(DeviceChoice, AllowsForSlowDoublesAndForWorkThatIsAllTransfer) {
  Machine laptop{.threads = 16, .gpu_is_started = true, .multiprocessors = 24};
  EXPECT_EQ(DeviceChoice().choose(kCrossings, laptop), Device::kGpu);
  laptop.float_to_double_speed = 64;
  EXPECT_EQ(DeviceChoice().choose(kCrossings, laptop), Device::kCpu);
  const Workload sum{.thread_seconds = 0.007, .transfer_bytes = 80'000'000};
  EXPECT_EQ(DeviceChoice().choose(sum, {.threads = 16, .gpu_is_started = true}), Device::kCpu);
}

TEST(DeviceChoice, BringsAnIndexToTheCpuOnlyForManySmallQueries) {
  const Workload query{.thread_seconds = 1e-6, .round_trips = 29, .to_index_on_cpu = 11'000'000};
  const int calls = calls_before(Device::kCpu, query, {.threads = 16, .gpu_is_started = true});
  EXPECT_GT(calls, 5);
  EXPECT_LT(calls, 100);
}

}  // namespace
}  // namespace geoarc::test
