#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>

#include "device_kernels.h"
#include "geoarc/intersect.h"
#include "support/back_ends.h"
#include "support/device_array.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

class CallersKernel : public EveryBackEnd {};

INSTANTIATE_TEST_SUITE_P(On, CallersKernel, testing::Values(BackEnd{"gpu", {.device = Device::kGpu}}),
                         testing::PrintToStringParamName());

std::vector<ArcAnswers> ask(const std::vector<ArcQuestion>& questions, const Sphere& sphere) {
  const DeviceArray on_gpu(questions, true);
  const DeviceArray answers(std::vector<ArcAnswers>(questions.size()), true);
  EXPECT_TRUE(answer_in_kernel(on_gpu.input(), answers.output(), sphere));
  return answers.download();
}

// Grazing crossings, and each first arc again with its own end, its reverse and a short arc on from it.
std::vector<ArcQuestion> hard_questions(AngleUnit unit) {
  Random random(1);
  auto [first, second] = grazing_arcs(random, 2000);
  if (unit == AngleUnit::kRadians) {
    first = first.in_radians();
    second = second.in_radians();
  }
  std::vector<ArcQuestion> questions;
  for (std::size_t i = 0; i < first.vertices.size(); i += 2) {
    const Segment a{first.vertices[i], first.vertices[i + 1]};
    const Segment b{second.vertices[i], second.vertices[i + 1]};
    const Segment onward{a.to, {a.to.lon + 0.01, a.to.lat * 0.99}};
    for (const Segment& other : {b, Segment{a.to, a.to}, Segment{a.to, a.from}, onward}) {
      questions.push_back({a, other});
    }
  }
  return questions;
}

TEST_P(CallersKernel, GivesTheLibrarysBits) {
  for (const Sphere sphere : {Sphere{}, Sphere{3389500, AngleUnit::kRadians}}) {
    const std::vector<ArcQuestion> questions = hard_questions(sphere.unit);
    const std::vector<ArcAnswers> answers = ask(questions, sphere);
    std::set<ArcMeeting::Kind> kinds;
    for (std::size_t i = 0; i < questions.size(); ++i) {
      const auto& [a, b] = questions[i];
      const ArcAnswers& got = answers[i];
      ASSERT_EQ(got.distance_m, distance(a.from, a.to, sphere)) << i;
      ASSERT_EQ(got.azimuth, azimuth(a.from, a.to, sphere)) << i;
      ASSERT_EQ(got.final_azimuth, final_azimuth(a.from, a.to, sphere)) << i;
      ASSERT_EQ(got.distance_to_arc_m, distance_to_arc(b.from, a, sphere)) << i;
      ASSERT_EQ(got.is_on_arc, is_on_arc(b.from, a, kOnArcToleranceM, sphere)) << i;
      ASSERT_EQ(got.meeting, intersect_arcs(a, b, sphere)) << i;
      kinds.insert(got.meeting.kind);
    }
    EXPECT_GE(kinds.size(), 3U);
  }
}

TEST_P(CallersKernel, GivesNanForRefusedCoordinates) {
  const ArcAnswers got = ask({{{{0, 91}, {1, 1}}, {{1, 1}, {2, 2}}}}, {}).front();
  for (const double number :
       {got.distance_m, got.azimuth, got.final_azimuth, got.distance_to_arc_m, got.meeting.at.lon}) {
    EXPECT_TRUE(std::isnan(number));
  }
  EXPECT_FALSE(got.is_on_arc);
  EXPECT_EQ(got.meeting.kind, ArcMeeting::Kind::kNone);
}

TEST_P(CallersKernel, ACallWaitsForEarlierWorkOnTheCallersStream) {
  Random random(1);
  TestLayer layer;
  add_walks(random, {.lines = 60, .arcs_each = 200, .spread_rad = 0.02}, layer);
  const DeviceArray source(layer.vertices, true);
  const DeviceArray late(std::vector<LonLat>(layer.vertices.size()), true);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  const std::shared_ptr<CUstream_st> owner(stream, cudaStreamDestroy);
  Engine on_stream({.device = Device::kGpu, .cuda_stream = stream});
  Lines lines = layer.lines();
  lines.vertices = source.input();
  intersect(on_stream, lines);  // The first call allocates, which would wait for all streams.

  const auto pause = [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  ASSERT_EQ(cudaLaunchHostFunc(stream, pause, nullptr), cudaSuccess);
  ASSERT_EQ(cudaMemcpyAsync(late.output().data(), source.input().data(), source.input().size_bytes(),
                            cudaMemcpyDeviceToDevice, stream),
            cudaSuccess);
  lines.vertices = late.input();
  const Contacts got = intersect(on_stream, lines);
  Engine reference = reference_engine();
  EXPECT_GT(got.size(), 0U);
  EXPECT_TRUE(std::ranges::equal(got.lon, intersect(reference, layer.lines()).lon));
}

}  // namespace
}  // namespace geoarc::test
