// The benchmark's inputs: shapefiles from make_layers.py, and shapes made on the spot.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::bench {

// Features of one part each.
struct BenchLayer {
  void end_line() { offsets.push_back(std::ssize(vertices)); }
  Lines lines() const { return {vertices, offsets}; }

  std::vector<LonLat> vertices;
  std::vector<std::int64_t> offsets{0};
  std::vector<double> times;  // One for each vertex of tracks, else none.
};

// A shape that shapes.cpp, fleets.cpp or meshes.cpp knows, or else NAME.shp in the folder.
BenchLayer load_layer(const std::filesystem::path& folder, const std::string& name);

std::optional<BenchLayer> make_shape(const std::string& name);
std::optional<BenchLayer> make_fleet(const std::string& name);
std::optional<BenchLayer> make_mesh(const std::string& name);

// A million points, each within about 5 km of some vertex.
BenchLayer points_near(const BenchLayer& lines);

}  // namespace geoarc::bench
