#include <geoarc/engine.h>

#include <cstdio>
#include <geoarc/device.cuh>

__global__ void measure(geoarc::LonLat from, geoarc::LonLat to) {
  std::printf("%.17g m\n", geoarc::device::distance(from, to));
}

int main() {
  if (!geoarc::find_gpu()) return std::puts("There is no GPU.") < 0;
  measure<<<1, 1>>>({-0.46, 51.47}, {-73.78, 40.64});
  return cudaDeviceSynchronize() != cudaSuccess;
}
