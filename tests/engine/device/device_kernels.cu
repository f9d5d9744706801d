#include "device_kernels.h"
#include "geoarc/device.cuh"

namespace geoarc::test {
namespace {

__global__ void answer(const ArcQuestion* questions, ArcAnswers* answers, Sphere sphere) {
  const auto [a, b] = questions[blockIdx.x];
  answers[blockIdx.x] = {device::distance(a.from, a.to, sphere),
                         device::azimuth(a.from, a.to, sphere),
                         device::final_azimuth(a.from, a.to, sphere),
                         device::distance_to_arc(b.from, a, sphere),
                         device::is_on_arc(b.from, a, kOnArcToleranceM, sphere),
                         device::intersect_arcs(a, b, sphere)};
}

}  // namespace

bool answer_in_kernel(View<const ArcQuestion> questions, View<ArcAnswers> answers, const Sphere& sphere) {
  answer<<<questions.size(), 1>>>(questions.data(), answers.data(), sphere);
  return cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
}

}  // namespace geoarc::test
