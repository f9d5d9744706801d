// clip(), area() and overlay() on ellipsoids, against GeographicLib.
#include <cmath>
#include <numeric>

#include "engine/src/ops/area/jobs.h"
#include "engine/src/ops/clip/jobs.h"
#include "engine/src/ops/overlay/jobs.h"
#include "geoarc/error.h"
#include "geoarc/grid.h"
#include "geoarc/length.h"
#include "inputs.h"

namespace geoarc::test {
namespace {

constexpr double kSquareMetresAnEdge = 0.1;

void expect_valid(Engine& engine, const TestLayer& lines, const ZoneLayer& zones, const Visits& visits,
                  const Sphere& sphere) {
  const VisitChecks found =
      validate_visits(engine, lines.lines(), zones.polygons(), visits, {.query = {.sphere = sphere}});
  EXPECT_TRUE(passes(found.ends));
  EXPECT_TRUE(passes(found.lengths));
  EXPECT_TRUE(passes(found.insides));
}

TEST_P(EveryBackEnd, GeodesicsVisitZones) {
  Engine reference = reference_engine();
  Random random(11);
  for (int round = 0; round < 4; ++round) {
    SCOPED_TRACE(round);
    const Ellipsoid& ellipsoid = kEllipsoids[round % 3];
    const Judge judge(ellipsoid);
    const TestLayer lines = routes(random, judge, kCentres[round], 8, 1.5e6);
    const ZoneLayer zones = stars(random, judge, kCentres[round], 4, 1.5e6);
    const Visits visits = clip(engine(), lines.lines(), zones.polygons(), ellipsoid);
    ASSERT_GT(visits.size(), 8U);
    EXPECT_TRUE(have_same_bits(visits, clip(reference, lines.lines(), zones.polygons(), ellipsoid)));
    const Index kept(engine(), zones.polygons());
    EXPECT_EQ(clip(engine(), lines.lines(), kept).size(),
              clip(engine(), lines.lines(), zones.polygons()).size());
    for (int call = 0; call < 2; ++call)
      EXPECT_TRUE(have_same_bits(visits, clip(engine(), lines.lines(), kept, ellipsoid)));
    expect_valid(engine(), lines, zones, visits, ellipsoid);
    EXPECT_NEAR(clip_outside(engine(), lines.lines(), kept, ellipsoid).totals.length_m[0],
                visits.totals.in_none_m.value(), 1e-7);
  }
}

TEST_P(EveryBackEnd, AGeodesicBorderIsSharedToTheMillimetre) {
  const Judge judge;
  const Segment border{{-40, 40}, {30, 50}};
  const ZoneLayer zones("-40 40, 30 50, 0 70, -40 40; 30 50, -40 40, 0 10, 30 50");
  Random random(12);
  TestLayer points;
  TestLayer lines;
  for (int i = 0; i < 100; ++i) {
    const double at = random.uniform(0.05, 0.8);
    const double side = i % 2 == 0 ? 1 : -1;
    points.add_feature({beside(judge, border, at, side * 1.01e-3)});
    // One grazes the border, and one has a vertex between it and its chord, where it goes on or turns back.
    lines.add_feature(
        {beside(judge, border, at, side * 2e-3), beside(judge, border, at + 0.02, -side * 2e-3)});
    lines.add_feature({beside(judge, border, at, side * 50),
                       beside(judge, border, at + 1e-5, side * random.uniform(1e-5, 5e-4)),
                       beside(judge, border, at + 2e-5, (i % 4 < 2 ? side : -side) * 50)});
  }
  const PointsInZones held = clip(engine(), points.points(), zones.polygons(), kWgs84);
  ASSERT_EQ(held.size(), 100U);
  for (std::size_t row = 0; row < held.size(); ++row) ASSERT_EQ(held.zone[row], row % 2);
  const Visits visits = clip(engine(), lines.lines(), zones.polygons(), kWgs84);
  EXPECT_EQ(visits.size(), 2 * 100U + 50 + 2 * 50);
  EXPECT_EQ(visits.totals.in_none_m.value() + visits.totals.in_several_m.value(), 0);
  expect_valid(engine(), lines, zones, visits, kWgs84);

  const Visits along =
      clip(engine(), TestLayer("-50 38, -40 40, 30 50, 40 50").lines(), zones.polygons(), kWgs84);
  ASSERT_EQ(along.size(), 2U);
  for (const double length_m : along.length_m)
    EXPECT_NEAR(length_m, judge.distance_m(border.from, border.to), 1e-8);
}

TEST_P(EveryBackEnd, GeodesicVisitsKeepMeridiansTimesAndRefusals) {
  const ZoneLayer box("10 0, 25 0, 25 60, 10 50, 10 0");
  const TestLayer track("0 20, 40 30, 40 30, 15 -10 | 25 -5, 25 70 | 12 12, 12 12");
  const std::vector<double> times{0, 100, 150, 200, 300, 400, 500, 507};
  const Visits visits = clip(engine(), track.lines(), box.polygons(), kWgs84, times);
  ASSERT_EQ(visits.size(), 4U);
  EXPECT_EQ(std::tuple(visits.entry.lon[0], visits.exit.lon[0], visits.exit.lat[1]),
            std::tuple(10.0, 25.0, 0.0));
  EXPECT_NEAR(visits.duration_s[0], 100 * visits.length_m[0] / Judge().distance_m({0, 20}, {40, 30}), 1e-12);
  EXPECT_NEAR(visits.length_m[2], Judge().distance_m({25, 0}, {25, 60}), 1e-8);
  EXPECT_EQ(std::tuple(visits.entry.vertex[3], visits.length_m[3], visits.duration_s[3]),
            std::tuple(6, 0.0, 7.0));
  expect_valid(engine(), track, box, visits, kWgs84);
  try {
    clip(engine(), track.lines(), ZoneLayer("10 0, 25 0, 25 60, 10 50").polygons(), kWgs84);
    FAIL();
  } catch (const CoordinateError& error) {
    EXPECT_EQ(std::tuple(error.input(), error.place()), std::tuple(1, Place{0, 0, 3}));
  }
}

// The first ring is drawn on a flat map, and encloses most of the globe. The second crosses 180.
TEST_P(EveryBackEnd, ChordsKeepTheSideOfTheirRing) {
  const ZoneLayer zones(
      "-170 -70, -60 -75, 60 -70, 170 -75, 170 70, 60 75, -60 70, -170 75, -170 -70; 170 10, -170 20, 175 "
      "40, 170 10");
  const Areas flat = area(engine(), zones.polygons(), kWgs84);
  const Areas round = area(engine(), zones.polygons());
  for (std::size_t zone = 0; zone < 2; ++zone) EXPECT_NEAR(flat.area_m2[zone] / round.area_m2[zone], 1, 0.01);
  EXPECT_GT(flat.area_m2[0], 4e14);
}

TEST_P(EveryBackEnd, GeodesicAreas) {
  Engine reference = reference_engine();
  Random random(13);
  for (const Ellipsoid& ellipsoid : kEllipsoids) {
    const Judge judge(ellipsoid);
    ZoneLayer zones;
    for (int zone = 0; zone < 16; ++zone) {
      const double radius_m = zone < 2 ? 7e6 : random.log_uniform(1, 1e6);
      zones.add(ZoneLayer::Starts::kZone,
                star(random, judge, zone % 2 == 0 ? kCentres[zone / 2 % 4] : random.position(), radius_m));
    }
    const Areas areas = area(engine(), zones.polygons(), ellipsoid);
    EXPECT_TRUE(have_same_bits(areas, area(reference, zones.polygons(), ellipsoid)));
    EXPECT_TRUE(
        passes(validate_areas(engine(), zones.polygons(), areas, {.query = {.sphere = ellipsoid}}), 16));
  }
}

// The area between the equator and a parallel, for each degree of longitude.
double band_m2(double lat_deg) {
  const long double f = kWgs84.flattening;
  const long double e = std::sqrt(f * (2 - f));
  const long double x = std::sin(lat_deg * std::numbers::pi_v<long double> / 180);
  const long double b = kWgs84.equatorial_radius_m * (1 - f);
  return static_cast<double>(b * b / 2 * (x / (1 - e * e * x * x) + std::atanh(e * x) / e) *
                             std::numbers::pi_v<long double> / 180);
}

TEST_P(EveryBackEnd, ParallelsOfAnEllipsoidStayParallels) {
  const std::vector<double> lons{-180, 10, 12, 180};
  const std::vector<double> lats{-90, 40, 41, 90};
  const Areas cells = area(engine(), LonLatGrid{lons, lats}, kWgs84);
  const double cell_m2 = 2 * (band_m2(41) - band_m2(40));
  EXPECT_NEAR(cells.area_m2[4], cell_m2, 1e-3);
  EXPECT_NEAR(std::accumulate(cells.area_m2.begin(), cells.area_m2.end(), 0.0), 720 * band_m2(90), 0.3);
  EXPECT_NEAR(Grid(1).area_m2(130 * 360 + 190, kWgs84), cell_m2 / 2, 1e-3);

  std::vector<LonLat> ring;
  for (int step = 0; step <= 32; ++step) ring.push_back({10 + step / 16.0, 40});
  for (int step = 32; step >= 0; --step) ring.push_back({10 + step / 16.0, 41});
  ring.push_back(ring.front());
  ZoneLayer box;
  box.add(ZoneLayer::Starts::kZone, ring);
  Polygons followed = box.polygons();
  followed.parallel_error_rad = 1 / kEarthRadiusM;
  EXPECT_NEAR(area(engine(), followed, kWgs84).area_m2[0], cell_m2, 1e-3);
  const Overlay shared = overlay(engine(), followed, LonLatGrid{lons, lats}, kWgs84);
  ASSERT_EQ(shared.size(), 1U);
  EXPECT_EQ(std::tuple(shared.b[0], shared.b_share[0]), std::tuple(4U, 1.0));
}

TEST_P(EveryBackEnd, GeodesicOverlay) {
  const Judge judge;
  const ZoneLayer a("0 30, 20 35, 5 50, 0 30; 20 35, 30 55, 5 50, 20 35");
  const ZoneLayer b("8 38, 40 20, 25 75, 8 38");
  const std::vector<LonLat>& p = a.rings.vertices;
  const std::vector<LonLat>& q = b.rings.vertices;
  const auto crossing = [&](const Segment& one, const Segment& other) {
    return judge.along(one, judge.crossing(one, other).value());
  };
  const std::vector<LonLat> piece{q[0], crossing({p[0], p[1]}, {q[0], q[1]}), p[1],
                                  crossing({p[1], p[2]}, {q[2], q[0]})};
  const Overlay rows = overlay(engine(), a.polygons(), b.polygons(), kWgs84);
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_NEAR(rows.area_m2[0], judge.area_m2(piece), 4 * kSquareMetresAnEdge);
  EXPECT_NEAR(rows.a_share[0], judge.area_m2(piece) / judge.area_m2(std::span(p).first(3)), 1e-12);
  Engine reference = reference_engine();
  EXPECT_TRUE(have_same_bits(rows, overlay(reference, a.polygons(), Index(reference, b.polygons()), kWgs84)));
  EXPECT_EQ(overlay(engine(), a.polygons(), kWgs84).size(), 0U);

  const std::vector<std::int64_t> first{0};
  const OverlayPieces drawn = overlay_pieces(PreparedPolygons(a.polygons(), kWgs84), first,
                                             PreparedPolygons(b.polygons(), kWgs84), first);
  EXPECT_NEAR(area(engine(), drawn.polygons(), kWgs84).area_m2[0] / rows.area_m2[0], 1, 1e-9);

  const std::vector<double> lons{0, 15, 45};
  const std::vector<double> lats{0, 40, 80};
  const Overlay cells = overlay(engine(), b.polygons(), LonLatGrid{lons, lats}, kWgs84);
  EXPECT_NEAR(std::accumulate(cells.area_m2.begin(), cells.area_m2.end(), 0.0),
              judge.area_m2(std::span(q).first(3)), 3 * kSquareMetresAnEdge);
}

}  // namespace
}  // namespace geoarc::test
