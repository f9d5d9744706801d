// Polygons against polygons, beside the oracle.
#include "engine/overlay/overlay_checks.h"
#include "geoarc/densify.h"
#include "oracle/flat.h"
#include "support/back_ends.h"
#include "support/meshes.h"

namespace geoarc::test {
namespace {

struct PolygonCase {
  PolygonCase(ZoneLayer first, ZoneLayer second)
      : a(std::move(first)), b(std::move(second)), want(expected_overlay(a.polygons(), b.polygons())) {}

  ZoneLayer a, b;
  ExpectedOverlay want;
};

void check_all(Engine& engine, const std::vector<PolygonCase>& cases) {
  std::size_t rows = 0;
  for (const PolygonCase& each : cases) {
    SCOPED_TRACE("case " + std::to_string(&each - cases.data()));
    check_overlay(engine, each.a.polygons(), each.b.polygons(), each.want);
    for (const auto& [pair, area] : each.want.shared) rows += area > 0 ? 1 : 0;
  }
  EXPECT_GT(rows, cases.size());
}

const std::vector<PolygonCase>& named_cases() {
  static const std::vector<PolygonCase> kCases = [] {
    const std::pair<const char*, const char*> texts[] = {
        // Equal, clockwise, beside, at a corner, inside with a common side, and with vertices on its sides.
        {"0 0, 4 0, 4 4, 0 4, 0 0",
         "0 0, 4 0, 4 4, 0 4, 0 0; 4 4, 4 0, 0 0, 0 4, 4 4; 4 0, 8 0, 8 4, 4 4, 4 0; 4 4, 8 4, 8 8, 4 4;"
         "0 1, 2 1, 2 2, 0 2, 0 1; 1 0, 3 0, 2 -1, 1 0; 0 2, 2 0, 4 2, 2 3, 0 2"},
        // A hole, a hole outside its shell, polygons that overlap or repeat, a bow tie, a star, and a spike.
        {"0 0, 9 0, 9 9, 0 9, 0 0 | 2 2, 6 2, 6 6, 2 2; 0 0, 3 0, 3 3, 0 0 | 5 5, 6 5, 6 6, 5 5;"
         "0 0, 4 0, 4 4, 0 0 + 1 0, 5 0, 5 4, 1 0 + 0 0, 4 0, 4 4, 0 0; 0 0, 6 6, 6 0, 0 6, 0 0;"
         "0 3, 8 3, 1 -2, 4 6, 7 -2, 0 3; 0 0, 4 0, 4 4, 4 9, 4 4, 0 0",
         "2 2, 6 2, 6 6, 2 2; 3 1, 5 1, 5 7, 3 7, 3 1; 0 0, 6 6, 6 0, 0 6, 0 0"},
        // Over and to the poles, over 180, and closed with another spelling.
        {"0 80, 90 80, 180 80, -90 80, 0 80; 0 80, 180 80, 90 70, 0 80; 170 -5, -170 -5, -170 5, 170 5, 170 "
         "-5;"
         "-180 -70, -60 -70, 60 -75, 180 -70, 180 -90, -180 -90, -180 -70; -180 60, -60 60, 60 60, 180 60",
         "10 90, 0 60, 90 60, 50 90; 180 -9, 190 0, 180 9, 180 -9; 0 -90, 100 -60, 200 -60, 0 -90"},
        // The world, most of it, hemispheres, and edges a metre short of antipodal.
        {"-180 -90, 180 -90, 180 0, 180 90, -180 90, -180 0, -180 -90; -170 -80, 0 -80, 170 -80, 170 80, 0 "
         "80, -170 80, -170 -80;"
         "0 0, 120 0, -120 1, 0 0; 0 10, 179.99999 -10.00001, 90 50, 0 10",
         "-180 -90, 180 -90, 180 0, 180 90, -180 90, -180 0, -180 -90; 0 0, 0 90, 180 0, 0 -90, 0 0; -70 "
         "-20, -60 -20, -65 -10, -70 -20"},
        // No area at all.
        {"1 1; 1 1, 1 1; 0 0, 5 5, 0 0; 0 0, 5 0, 9 0, 0 0; 0 0, 3 0, 3 3, 0 0 | 0 0, 3 0, 3 3, 0 0",
         "-1 -1, 9 -1, 9 9, -1 9, -1 -1"},
    };
    std::vector<PolygonCase> cases;
    for (const auto& [a, b] : texts) cases.emplace_back(ZoneLayer(a), ZoneLayer(b));
    return cases;
  }();
  return kCases;
}

const std::vector<PolygonCase>& lattice_cases() {
  static const std::vector<PolygonCase> kCases = [] {
    Random random(1);
    std::vector<PolygonCase> cases;
    for (const Lattice& lattice : kLattices) {
      ZoneLayer a = lattice_polygons(random, lattice, 5);
      cases.emplace_back(std::move(a), lattice_polygons(random, lattice, 5));
    }
    return cases;
  }();
  return kCases;
}

const std::vector<PolygonCase>& awkward_cases() {
  static const std::vector<PolygonCase> kCases = [] {
    Random random(2);
    ZoneLayer a = awkward_zones(random, 5);
    return std::vector{PolygonCase(std::move(a), awkward_zones(random, 4))};
  }();
  return kCases;
}

TEST_P(EveryBackEnd, OverlaysNamedCases) { check_all(engine(), named_cases()); }
TEST_P(EveryBackEnd, OverlaysPolygonsOnLattices) { check_all(engine(), lattice_cases()); }
TEST_P(EveryBackEnd, OverlaysAwkwardZones) { check_all(engine(), awkward_cases()); }

TEST_P(EveryBackEnd, OverlaysNearlyEqualPolygons) {
  static const std::vector<PolygonCase> kCases = [] {
    std::vector<PolygonCase> cases;
    for (std::uint64_t seed = 1; seed <= 16; ++seed) {
      Random random(seed);
      ZoneLayer layer = nearly_equal_polygons(random, 4);
      ZoneLayer other = layer;
      if (seed % 4 == 0) other.rings = layer.rings.in_radians();
      cases.emplace_back(layer, other);
    }
    return cases;
  }();
  check_all(engine(), kCases);
}

TEST_P(EveryBackEnd, ConservesBetweenMeshes) {
  const ZoneLayer meshes[] = {cubed_sphere(10),      cubed_sphere(20),        in_triangles(cubed_sphere(10)),
                              cubed_sphere(11, 0.3), cubed_sphere(10, 1e-15), cubed_sphere(1)};
  Engine reference = reference_engine();
  for (const ZoneLayer& other : meshes) {
    SCOPED_TRACE(&other - meshes);
    for (const auto& [a, b] : {std::pair(&meshes[0], &other), std::pair(&other, &meshes[0])}) {
      const Overlay rows = overlay(engine(), a->polygons(), b->polygons());
      EXPECT_LE(worst_cover(rows, a->rings.lines().feature_count()), 2e-16);
      expect_same_bits(rows, overlay(reference, a->polygons(), b->polygons()));
    }
  }
  EXPECT_EQ(overlay(engine(), meshes[0].polygons(), meshes[0].polygons()).size(), 600U);
  EXPECT_EQ(overlay(engine(), meshes[0].polygons(), meshes[2].polygons()).size(), 1200U);
  EXPECT_EQ(overlay(engine(), meshes[1].polygons()).size(), 0U);
}

// Layers of only small rings take a shorter way, which one large polygon rules out.
TEST_P(EveryBackEnd, OverlaysSmallRingsAsAnyOthers) {
  Random random(7);
  for (int round = 0; round < 12; ++round) {
    const ZoneLayer all =
        round < 6 ? lattice_polygons(random, kLattices[round], 40) : nearly_equal_polygons(random, 30);
    const Lines rings = all.rings.lines();
    ZoneLayer small;
    for (std::int64_t ring = 0; ring < std::min<std::int64_t>(std::ssize(rings.part_offsets) - 1, 40);
         ++ring) {
      const auto given = rings.vertices.subspan(rings.part_offsets[ring],
                                                rings.part_offsets[ring + 1] - rings.part_offsets[ring]);
      small.add(ZoneLayer::Starts::kZone, {given[0], given[1], given[2], given[given.size() - 2], given[0]});
    }
    ZoneLayer with_large = small;
    with_large.add(ZoneLayer::Starts::kZone, {{-120, -40}, {-80, -40}, {-100, -41}, {-120, -40}});
    expect_same_bits(overlay(engine(), small.polygons(), small.polygons()),
                     overlay(engine(), small.polygons(), with_large.polygons()));
  }
}

// Many more polygons than the oracle has time for. A wrong side or a lost crossing would break the sums.
TEST_P(EveryBackEnd, MeshesCoverEveryTangle) {
  Random random(3);
  const ZoneLayer mesh = cubed_sphere(4);
  std::vector<ZoneLayer> layers = {awkward_zones(random, 60)};
  for (const Lattice& lattice : kLattices) layers.push_back(lattice_polygons(random, lattice, 60));
  for (const ZoneLayer& layer : layers) {
    const Areas own = area(engine(), layer.polygons());
    const Overlay rows = overlay(engine(), layer.polygons(), mesh.polygons());
    std::vector<double> sums(own.size());
    for (std::size_t row = 0; row < rows.size(); ++row) sums[rows.a[row]] += rows.area_m2[row];
    for (std::size_t i = 0; i < own.size(); ++i)
      EXPECT_NEAR(sums[i], own.area_m2[i], 1e-14 * own.area_m2[i])
          << layer.rings.text(static_cast<std::int64_t>(i));
  }
}

// A piece has its row's area but for the rounding of its vertices, which moves an edge by nanometres.
TEST(OverlayPieces, HaveTheirRowsAreasAndCanBeDrawn) {
  Engine engine = reference_engine();
  for (const auto* cases : {&named_cases(), &lattice_cases(), &awkward_cases()}) {
    for (const PolygonCase& each : *cases) {
      const Overlay rows = overlay(engine, each.a.polygons(), each.b.polygons());
      const OverlayPieces pieces = pieces_of(each.a.polygons(), each.b.polygons(), rows);
      const Areas areas = area(engine, pieces.polygons());
      const Densified drawn = densify(engine, pieces.polygons(), {.tolerance_m = 3e4});
      ASSERT_EQ(areas.size(), rows.size());
      for (std::size_t row = 0; row < rows.size(); ++row) {
        SCOPED_TRACE(each.a.rings.text(rows.a[row]) + " with " + each.b.rings.text(rows.b[row]));
        EXPECT_NEAR(areas.area_m2[row], rows.area_m2[row], 1);
        EXPECT_EQ(oracle::why_invalid_on_map(drawn.polygons(), static_cast<std::int64_t>(row)), "");
      }
    }
  }
}

}  // namespace
}  // namespace geoarc::test
