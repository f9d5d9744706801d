// The comparison of clip() with the oracle.
#pragma once

#include <vector>

#include "geoarc/clip.h"
#include "support/zone_layer.h"

namespace geoarc::test {

struct ExpectedVisit {
  std::int64_t feature, part;
  std::uint32_t zone, number;
  double length_m, entry_dist_m;
  LonLat entry, exit;
  EntryFrom entry_from;
};

// Inputs with the oracle's answers: visits of the lines, and the zones that hold each of their vertices.
struct ClipCase {
  ClipCase(TestLayer of_lines, ZoneLayer of_zones);

  void check(Engine& engine) const;

  TestLayer lines;
  ZoneLayer zones;
  std::vector<ExpectedVisit> visits;
  std::vector<double> totals_m;
  std::vector<std::int64_t> held_vertices;
  std::vector<std::uint32_t> holders;
};

}  // namespace geoarc::test
