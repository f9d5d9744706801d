#include "layers.h"

#include <bit>
#include <fstream>
#include <utility>

#include "geoarc/error.h"

namespace geoarc::bench {
namespace {

static_assert(std::endian::native == std::endian::little, "shapefile coordinates are read in place");

// What comes before the vertices in a shapefile's record of a polyline with one part.
struct RecordHead {
  std::int32_t number_and_size[2];
  std::int32_t type;
  std::byte box[32];
  std::int32_t parts;
  std::int32_t vertices;
  std::int32_t first_vertex;
};

BenchLayer read_shapefile(const std::filesystem::path& path) {
  constexpr int kFileHeadBytes = 100;
  constexpr int kPolyline = 3;
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot open " + path.string() + "; ./dev bench makes it");
  BenchLayer layer;
  const std::size_t most_vertices = std::filesystem::file_size(path) / sizeof(LonLat);
  layer.vertices.reserve(most_vertices);
  file.seekg(kFileHeadBytes);
  while (file.peek() != std::ifstream::traits_type::eof()) {
    RecordHead head{};
    file.read(reinterpret_cast<char*>(&head), sizeof head);
    if (head.type != kPolyline || head.parts != 1 || head.vertices < 1 ||
        std::cmp_greater(head.vertices, most_vertices)) {
      throw InputError(path.string() + " holds something other than polylines of one part");
    }
    layer.vertices.resize(layer.vertices.size() + head.vertices);
    file.read(reinterpret_cast<char*>(&layer.vertices[layer.offsets.back()]),
              static_cast<std::streamsize>(head.vertices * sizeof(LonLat)));
    if (!file) throw InputError(path.string() + " is cut short");
    layer.end_line();
  }
  return layer;
}

}  // namespace

BenchLayer load_layer(const std::filesystem::path& folder, const std::string& name) {
  if (name == "shore-points") return points_near(load_layer(folder, "coast"));
  std::optional<BenchLayer> shape = make_shape(name);
  if (!shape) shape = make_fleet(name);
  if (!shape) shape = make_mesh(name);
  return shape ? std::move(*shape) : read_shapefile(folder / (name + ".shp"));
}

}  // namespace geoarc::bench
