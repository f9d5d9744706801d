// Zones for the tests of clip(), and its comparison with the oracle.
#pragma once

#include <string_view>
#include <vector>

#include "geoarc/clip.h"
#include "support/layer.h"

namespace geoarc::test {

struct ZoneLayer {
  ZoneLayer() = default;

  // As for Layer, where `|` starts a hole. `+` starts another polygon of the same zone.
  explicit ZoneLayer(std::string_view text);

  enum class Starts : std::uint8_t { kZone, kPolygon, kHole };
  void add(Starts what, const std::vector<LonLat>& ring);

  Polygons polygons() const { return {rings.lines(), polygon_offsets}; }

  Layer rings;
  std::vector<std::int64_t> polygon_offsets{0};
};

struct ExpectedVisit {
  std::int64_t feature, part;
  std::uint32_t zone, number;
  double length_m, entry_dist_m;
  LonLat entry, exit;
  EntryFrom entry_from;
};

// Inputs with the oracle's answers: visits of the lines, and the zones that hold each of their vertices.
struct ClipCase {
  ClipCase(Layer of_lines, ZoneLayer of_zones);

  void check(Engine& engine) const;

  Layer lines;
  ZoneLayer zones;
  std::vector<ExpectedVisit> visits;
  std::vector<double> totals_m;
  std::vector<std::int64_t> held_vertices;
  std::vector<std::uint32_t> holders;
};

}  // namespace geoarc::test
