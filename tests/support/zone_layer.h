// Polygons that own their arrays, built from text, ring by ring, or at random.
#pragma once

#include <string_view>
#include <vector>

#include "support/generators.h"
#include "support/layer.h"

namespace geoarc::test {

struct ZoneLayer {
  ZoneLayer() = default;

  // As for TestLayer, where `|` starts a hole. `+` starts another polygon of the same zone.
  explicit ZoneLayer(std::string_view text);

  enum class Starts : std::uint8_t { kZone, kPolygon, kHole };
  void add(Starts what, const std::vector<LonLat>& ring);

  Polygons polygons() const { return {rings.lines(), polygon_offsets, inverted, is_line}; }

  TestLayer rings;
  std::vector<std::int64_t> polygon_offsets{0};
  std::vector<std::uint8_t> inverted, is_line;
};

// A ring of long steps anywhere on the globe. It mostly overlaps itself, and may wind round a pole or pass
// through one. Half of them have their longitudes written without a jump at 180.
std::vector<LonLat> scribbled_ring(Random& random);

// Zones of the kinds that a flat map gets wrong: bands, caps, the whole world, rings from pole to pole and
// boxes on either side of a seam, with holes that touch, and scribbles. Longitudes start at -180, at 0 or
// elsewhere, and some rings are inverted.
ZoneLayer awkward_zones(Random& random, int count);

}  // namespace geoarc::test
