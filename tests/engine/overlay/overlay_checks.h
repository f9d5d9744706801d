// Inputs for the tests of areas, and the comparison of an overlay with the oracle's.
#pragma once

#include <map>
#include <utility>

#include "geoarc/overlay.h"
#include "oracle/areas.h"
#include "support/zone_layer.h"

namespace geoarc::test {

// Within 1 ulp, or 1e-12 square metres.
bool area_matches(double got_m2, const oracle::Real& want_sr);

// In steradians.
struct ExpectedOverlay {
  std::map<std::pair<std::int64_t, std::int64_t>, oracle::Real> shared;  // Pairs without any may be left out.
  std::vector<oracle::Real> of_a, of_b;

  ExpectedOverlay exchanged() const;
};

ExpectedOverlay expected_overlay(const Polygons& a, const Polygons& b);
ExpectedOverlay expected_overlay(const Polygons& a, const LonLatGrid& b);
ExpectedOverlay expected_overlay(const LonLatGrid& a, const LonLatGrid& b);

// Checks the rows in both orders of the inputs, that they have the reference engine's bits, and each side's
// areas.
void check_overlay(Engine& engine, const AreaLayer& a, const AreaLayer& b, const ExpectedOverlay& want);

void expect_same_bits(const Overlay& got, const Overlay& want);

OverlayPieces pieces_of(const Polygons& a, const Polygons& b, const Overlay& rows);

// The greatest difference from 1 of the shares of each of `count` features of A, added up.
double worst_cover(const Overlay& rows, std::size_t count);

// Short rings between a lattice's nodes, which share edges and vertices, retrace themselves and cross at
// nodes.
ZoneLayer lattice_polygons(Random& random, const Lattice& lattice, int count);

// Polygons from a millimetre to thousands of kilometres across, each group with near copies whose vertices
// are moved by an ulp or lie within a rounding of the first one's edges.
ZoneLayer nearly_equal_polygons(Random& random, int count);

}  // namespace geoarc::test
