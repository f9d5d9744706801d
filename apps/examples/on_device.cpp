#include <geoarc/length.h>

#include <cstdio>
#include <vector>

int main() {
  if (!geoarc::find_gpu()) return std::puts("There is no GPU.") < 0 ? 1 : 0;
  geoarc::Engine engine({.device = geoarc::Device::kGpu, .result_memory = geoarc::Memory::kDevice});
  const std::vector<geoarc::LonLat> route = {{-0.46, 51.47}, {-73.78, 40.64}};
  const std::vector<std::int64_t> offsets = {0, 2};
  const auto vertices = engine.copy(route, geoarc::Memory::kDevice);

  const geoarc::Lengths lengths = geoarc::length(engine, {vertices, offsets});
  std::printf("%.17g m\n", geoarc::total(engine, lengths.length_m).value());  // Added up on the GPU.
}
