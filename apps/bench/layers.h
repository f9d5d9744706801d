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
struct Layer {
  void end_line() { offsets.push_back(std::ssize(vertices)); }
  Lines lines() const { return {vertices, offsets}; }

  std::vector<LonLat> vertices;
  std::vector<std::int64_t> offsets{0};
};

// A shape that shapes.cpp knows, or else NAME.shp in the folder.
Layer load_layer(const std::filesystem::path& folder, const std::string& name);

std::optional<Layer> make_shape(const std::string& name);

// A million points, each within about 5 km of some vertex.
Layer points_near(const Layer& lines);

}  // namespace geoarc::bench
