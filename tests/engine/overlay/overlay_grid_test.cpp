// Longitude-latitude grids, and polygons whose edges follow parallels.
#include <algorithm>
#include <cmath>

#include "engine/overlay/overlay_checks.h"
#include "support/back_ends.h"
#include "support/meshes.h"

namespace geoarc::test {
namespace {

struct TestGrid {
  std::vector<double> lons, lats;

  LonLatGrid grid() const { return {lons, lats}; }
};

std::vector<double> steps(double first, double step, int count) {
  std::vector<double> values;
  for (int i = 0; i <= count; ++i) values.push_back(first + step * i);
  return values;
}

struct GridCase {
  GridCase(ZoneLayer layer, TestGrid cells)
      : polygons(std::move(layer)),
        grid(std::move(cells)),
        want(expected_overlay(polygons.polygons(), grid.grid())) {}

  ZoneLayer polygons;
  TestGrid grid;
  ExpectedOverlay want;
};

TEST_P(EveryBackEnd, OverlaysPolygonsOnGrids) {
  static const std::vector<GridCase> kCases = [] {
    Random random(4);
    std::vector<GridCase> cases;
    for (const Lattice& at : kLattices) {
      cases.emplace_back(lattice_polygons(random, at, 5),
                         TestGrid{steps(at.south_west.lon, at.step.lon, at.columns - 1),
                                  steps(at.south_west.lat, at.step.lat, std::max(at.rows - 1, 1))});
    }
    cases.emplace_back(awkward_zones(random, 4), TestGrid{steps(-30, 90, 4), steps(90, -45, 4)});
    cases.emplace_back(awkward_zones(random, 3), TestGrid{{0, 360}, {-90, -60, 0, 30, 89}});
    cases.emplace_back(awkward_zones(random, 3), TestGrid{{400.5, 300, 170.1}, {-70, -10.3, 50}});
    // An apex that touches a parallel, edges over and beside a pole, and edges nearly antipodal or along the
    // equator.
    cases.emplace_back(
        ZoneLayer("0 0, 90 45, 170 -3, 0 0; 0 80, 180 80, 90 70, 0 80; 0 -80, 179.99999999999997 -80, 90 "
                  "-70, 0 -80;"
                  "0 10, 179.99999 -10.00001, 90 50, 0 10; 0 -1e-30, 100 1e-30, 50 20, 0 -1e-30"),
        TestGrid{steps(0, 60, 6), {-90, -85, 0, 45, 85, 90}});
    for (int i = 0; i < 12; ++i) {
      ZoneLayer layer = nearly_equal_polygons(random, 2);
      TestGrid grid;
      for (const LonLat& vertex : std::span(layer.rings.vertices).first(4)) {
        grid.lons.push_back(vertex.lon);
        grid.lats.push_back(vertex.lat);
      }
      for (std::vector<double>* edges : {&grid.lons, &grid.lats}) {
        std::ranges::sort(*edges);
        edges->erase(std::unique(edges->begin(), edges->end()), edges->end());
      }
      if (i % 3 == 0) layer.rings = layer.rings.in_radians();
      cases.emplace_back(std::move(layer), std::move(grid));
    }
    return cases;
  }();
  for (const GridCase& each : kCases) {
    SCOPED_TRACE("case " + std::to_string(&each - kCases.data()));
    check_overlay(engine(), each.polygons.polygons(), each.grid.grid(), each.want);
  }
}

TEST_P(EveryBackEnd, OverlaysTwoGrids) {
  const TestGrid grids[] = {{steps(-180, 90, 4), steps(-90, 45, 4)},
                            {steps(350, -45, 8), steps(90, -60, 3)},
                            {{0, 360}, {-10, 0.1, 45}},
                            {{170.3, 180, 200}, {44, 45, 45.000000001}}};
  for (const TestGrid& a : grids) {
    for (const TestGrid& b : std::span(&a, std::end(grids)))
      check_overlay(engine(), a.grid(), b.grid(), expected_overlay(a.grid(), b.grid()));
  }
}

TEST_P(EveryBackEnd, ConservesBetweenMeshesAndGrids) {
  // The last meridian is not exactly a turn from the first.
  const TestGrid grids[] = {{steps(0, 7.5, 48), steps(-90, 7.5, 24)},
                            {steps(-0.1, 360.0 / 7, 7), steps(90, -36, 5)}};
  for (const ZoneLayer& mesh : {cubed_sphere(6), in_triangles(cubed_sphere(5, 0.3)), cubed_sphere(1)}) {
    for (const TestGrid& grid : grids) {
      EXPECT_LE(
          worst_cover(overlay(engine(), mesh.polygons(), grid.grid()), mesh.rings.lines().feature_count()),
          2e-16);
      EXPECT_LE(worst_cover(overlay(engine(), grid.grid(), mesh.polygons()), grid.grid().size()), 2e-16);
    }
  }
}

// As a reader leaves it: with a vertex at each eighth of a degree along its parallels.
std::vector<LonLat> followed_box(const oracle::LonLatBox& box) {
  const auto [west, east, south, north] = box;
  std::vector<LonLat> ring{{west, south}};
  for (double step = std::floor(8 * west) + 1; step < 8 * east; ++step) ring.push_back({step / 8, south});
  ring.push_back({east, south});
  for (std::size_t i = ring.size(); i-- > 0;) ring.push_back({ring[i].lon, north});
  ring.push_back(ring.front());
  return ring;
}

TEST_P(EveryBackEnd, TakesFollowedParallelsAsTrueOnes) {
  const oracle::LonLatBox boxes[] = {
      {10, 13, 40, 42}, {11.3, 14.1, 41, 43.7}, {10, 13, 42, 44}, {10, 13, -42, -40}};
  ZoneLayer layer;
  for (const oracle::LonLatBox& box : boxes) layer.add(ZoneLayer::Starts::kZone, followed_box(box));
  Polygons polygons = layer.polygons();
  polygons.parallel_error_rad = 1e-6;
  ExpectedOverlay want;
  for (std::int64_t i = 0; i < 4; ++i) {
    want.of_a.push_back(oracle::shared_area(boxes[i], boxes[i]));
    for (std::int64_t j = 0; j < 4; ++j) want.shared[{i, j}] = oracle::shared_area(boxes[i], boxes[j]);
  }
  want.of_b = want.of_a;
  check_overlay(engine(), polygons, polygons, want);

  const TestGrid whole_degrees{steps(0, 1, 20), steps(-45, 1, 90)};
  const Overlay cells = overlay(engine(), polygons, whole_degrees.grid());
  EXPECT_EQ(cells.size(), 6U + 12 + 6 + 6);
  EXPECT_EQ(std::ranges::count(cells.b_share, 1.0), 6 + 4 + 6 + 6);

  const Overlay corner = overlay(engine(), polygons);
  const OverlayPieces pieces = pieces_of(polygons, polygons, corner);
  EXPECT_NE(std::ranges::find(pieces.vertices, LonLat{11.3, 42}), pieces.vertices.end());

  ZoneLayer united;
  united.add(ZoneLayer::Starts::kZone, followed_box(boxes[0]));
  united.add(ZoneLayer::Starts::kPolygon, followed_box(boxes[1]));
  polygons = united.polygons();
  polygons.parallel_error_rad = 1e-6;
  EXPECT_TRUE(
      area_matches(area(engine(), polygons).area_m2[0], want.of_a[0] + want.of_a[1] - want.shared[{0, 1}]));
  polygons.parallel_error_rad = 1e-8;  // These arcs stray further, so they stay arcs.
  EXPECT_TRUE(area_matches(area(engine(), polygons).area_m2[0], oracle::area_of(polygons, 0)));
}

}  // namespace
}  // namespace geoarc::test
