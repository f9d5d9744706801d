// Lines that own their arrays, built from text or vertex by vertex.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::test {

struct TestLayer {
  TestLayer() = default;

  // Coordinates as in WKT, with `|` between parts and `;` between features: "0 0, 1 1 | 2 2, 3 3; 5 5".
  explicit TestLayer(std::string_view text, AngleUnit angle_unit = AngleUnit::kDegrees);

  void add_feature(const std::vector<LonLat>& part);
  void add_part(const std::vector<LonLat>& part);  // To the last feature.

  Lines lines() const { return {vertices, part_offsets, feature_offsets, unit}; }
  Points points() const { return {vertices, unit}; }

  // One feature, as the constructor reads it, with no digit lost.
  std::string text(std::int64_t feature) const;

  // The nearest doubles in radians, which are other points than the degrees were.
  TestLayer in_radians() const;

  std::vector<LonLat> vertices;
  std::vector<std::int64_t> part_offsets{0};
  std::vector<std::int64_t> feature_offsets{0};
  AngleUnit unit = AngleUnit::kDegrees;
};

// The shortest digits that read back as the same doubles.
std::string to_text(double value);
std::string to_text(LonLat position);

}  // namespace geoarc::test
