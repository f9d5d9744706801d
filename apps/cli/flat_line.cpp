#include "flat_line.h"

#include <array>

namespace geoarc::cli {

void add_flat_line(std::span<const LonLat> line, const DensifyOptions& options, io::Shape& shape) {
  thread_local Engine engine({.device = Device::kCpu, .threads = 1});
  const std::array<std::int64_t, 2> offsets = {0, std::ssize(line)};
  const Densified flat =
      densify(engine, Lines{.vertices = line, .part_offsets = offsets, .unit = options.sphere.unit}, options);
  for (std::size_t part = 0; part + 1 < flat.part_offsets.size(); ++part) {
    shape.add(io::PartRole::kLine, std::span(flat.vertices.begin() + flat.part_offsets[part],
                                             flat.vertices.begin() + flat.part_offsets[part + 1]));
  }
}

}  // namespace geoarc::cli
