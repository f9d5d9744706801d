// A picture of inputs and results, with every arc drawn along its great circle.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/io/output.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

// Parts with one vertex are drawn as dots.
struct MapInput {
  std::string label;
  Lines lines;
  bool is_overlay = false;  // It has no say in the frame.
};

// The frame holds the results and whichever input covers the least ground.
struct Map {
  std::string title{};
  std::vector<MapInput> inputs{};
  std::vector<MapResult> results{};
  AngleUnit result_unit = AngleUnit::kDegrees;
};

// check_target(), and that the name ends in .png.
void check_map_target(const Output& output, std::span<const std::string> input_paths = {});

void write_map(const Map& map, const Output& output);

}  // namespace geoarc::io
