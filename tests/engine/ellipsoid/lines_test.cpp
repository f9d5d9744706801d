// intersect(), split(), length(), bin() and densify() on ellipsoids, against GeographicLib.
#include <cmath>
#include <map>
#include <numeric>

#include "engine/src/ops/bin/jobs.h"
#include "engine/src/ops/length/jobs.h"
#include "engine/src/ops/split/jobs.h"
#include "geoarc/densify.h"
#include "geoarc/error.h"
#include "inputs.h"

namespace geoarc::test {
namespace {

Segment arc_of(const TestLayer& layer, std::int64_t vertex) {
  return {layer.vertices[vertex], layer.vertices[vertex + 1]};
}

void expect_valid(Engine& engine, const TestLayer& a, const TestLayer* b, const Sphere& sphere,
                  std::uint64_t least_crossings) {
  const ValidateOptions options{.query = {.sphere = sphere}};
  const Validation found =
      b != nullptr ? validate(engine, a.lines(), b->lines(), options) : validate(engine, a.lines(), options);
  EXPECT_TRUE(passes(found.on_arcs, least_crossings));
  EXPECT_TRUE(passes(found.complete, least_crossings));
  EXPECT_TRUE(passes(found.lengths));
}

TEST_P(EveryBackEnd, GeodesicRoutesMeet) {
  Engine reference = reference_engine();
  Random random(1);
  for (int round = 0; round < 4; ++round) {
    SCOPED_TRACE(round);
    const Ellipsoid& ellipsoid = kEllipsoids[round % 3];
    const Judge judge(ellipsoid);
    const TestLayer a = routes(random, judge, kCentres[round], 12, 2e6);
    const TestLayer b = routes(random, judge, kCentres[round], 8, 2e6);
    const IntersectOptions options{.sphere = ellipsoid, .measures = true};
    const Contacts rows = intersect(engine(), a.lines(), b.lines(), options);
    EXPECT_TRUE(have_same_bits(rows, intersect(reference, a.lines(), b.lines(), options)));
    EXPECT_TRUE(have_same_bits(rows, intersect(engine(), a.lines(), Index(engine(), b.lines()), options)));
    EXPECT_TRUE(
        have_same_bits(intersect(engine(), a.lines(), options), intersect(reference, a.lines(), options)));
    EXPECT_EQ(count_contacts(engine(), a.lines(), b.lines(), options).cross, rows.size());
    expect_valid(engine(), a, &b, ellipsoid, rows.size());
    expect_valid(engine(), a, nullptr, ellipsoid, 5);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Segment arc = arc_of(b, rows.b_vertex[row]);
      const double along_m = judge.distance_m(arc.from, {rows.lon[row], rows.lat[row]});
      const double fraction = rows.measures.b_fraction[row];
      ASSERT_NEAR(fraction * judge.distance_m(arc.from, arc.to), along_m, kMicrometre);
      if (Locator(b.lines())(rows.b_vertex[row]).vertex == 0) {
        ASSERT_NEAR(rows.measures.b_dist_m[row], along_m, kMicrometre);
      }
      ASSERT_NEAR(std::remainder(rows.measures.b_azimuth[row] - judge.azimuth_along(arc, fraction), 360), 0,
                  1e-9);
      const double turn = std::remainder(rows.measures.b_azimuth[row] - rows.measures.a_azimuth[row], 360);
      ASSERT_NEAR(rows.measures.angle[row], std::abs(std::remainder(turn, 180)), 1e-9);
      ASSERT_EQ(rows.measures.direction[row], turn > 0 ? 1 : -1);
      if (row > 0 && rows.a_vertex[row - 1] == rows.a_vertex[row]) {
        ASSERT_LE(rows.measures.a_dist_m[row - 1], rows.measures.a_dist_m[row] + 1e-8);
      }
    }
  }
}

// Their chords cross many times over.
TEST_P(EveryBackEnd, GeodesicsThatGrazeCrossOnceOrNever) {
  const Judge judge;
  Random random(2);
  for (int round = 0; round < 40; ++round) {
    const LonLat from = random.position();
    const Segment arc{from, judge.travel(from, random.uniform(0, 360), random.log_uniform(2e4, 2e6))};
    const bool crosses = round % 4 != 0;
    const auto gap_m = [&] { return random.log_uniform(1.1e-3, 0.1); };
    TestLayer a;
    TestLayer b;
    a.add_feature({arc.from, arc.to});
    b.add_feature({beside(judge, arc, 0.1, gap_m()), beside(judge, arc, 0.8, crosses ? -gap_m() : gap_m())});
    ASSERT_EQ(intersect(engine(), a.lines(), b.lines(), {.sphere = kWgs84}).size(), crosses ? 1U : 0U)
        << round;
    expect_valid(engine(), a, &b, kWgs84, crosses ? 1 : 0);

    // From a common end, they only touch.
    b.vertices[0] = arc.from;
    ASSERT_EQ(count_contacts(engine(), a.lines(), b.lines(), {.sphere = kWgs84}), (ContactCounts{.touch = 1}))
        << round;
  }
}

// Some of these vertices lie between the geodesic and its chord.
TEST_P(EveryBackEnd, VerticesBesideAGeodesicAreOnTheirOwnSide) {
  const Judge judge;
  const Segment arc{{-40, 40}, {30, 50}};
  TestLayer route;
  route.add_feature({arc.from, arc.to});
  Random random(3);
  TestLayer others;
  std::size_t crossings = 0;
  for (int i = 0; i < 300; ++i) {
    const double at = random.uniform(0.01, 0.99);
    const double tip_m = random.uniform(2e-6, 6e-4) * (random.chance(0.5) ? 1 : -1);
    const double side_m = random.chance(0.5) ? 50 : -50;
    std::vector<LonLat> line{beside(judge, arc, at, side_m)};
    for (int step = 1; step <= 1 + i % 5; ++step)
      line.push_back(beside(judge, arc, at + step * 1e-5, tip_m * random.uniform(1, 1.2)));
    const bool turns_back = i % 2 == 0;
    line.push_back(beside(judge, arc, at + 7e-5, turns_back ? side_m : -side_m));
    // A tip that only just crosses may be missed.
    if (turns_back && tip_m * side_m < 0) continue;
    crossings += turns_back ? 0 : 1;
    others.add_feature(line);
  }
  EXPECT_EQ(intersect(engine(), route.lines(), others.lines(), {.sphere = kWgs84}).size(), crossings);
  EXPECT_EQ(intersect(engine(), others.lines(), route.lines(), {.sphere = kWgs84}).size(), crossings);
  expect_valid(engine(), route, &others, kWgs84, 0);
  expect_valid(engine(), others, &route, kWgs84, 0);
}

TEST_P(EveryBackEnd, GeodesicsShareVerticesEdgesMeridiansAndTheEquator) {
  const auto contacts = [&](const char* a, const char* b) {
    return intersect(engine(), TestLayer(a).lines(), TestLayer(b).lines(),
                     {.sphere = kWgs84, .measures = true});
  };
  const Contacts border = contacts("160 10, 170 40, -170 50, -160 20", "200 60, 190 50, 170 40, 150 45");
  ASSERT_EQ(border.size(), 1U);
  ASSERT_EQ(border.kind[0], ContactKind::kOverlap);
  EXPECT_EQ(std::tuple(border.a_vertex[0], border.b_vertex[0], border.overlaps.a_last[0]),
            std::tuple(1, 2, 1));
  EXPECT_EQ(border.overlaps.length_m[0], distance({170, 40}, {-170, 50}, kWgs84));

  const Contacts ring = contacts("0 10, 20 15, 10 30, 0 10", "5 50, 10 30, 0 10, 20 15, 40 0");
  ASSERT_EQ(ring.overlaps.size(), 1U);
  EXPECT_NEAR(ring.overlaps.length_m[0],
              distance({10, 30}, {0, 10}, kWgs84) + distance({0, 10}, {20, 15}, kWgs84), 1e-8);

  const Contacts meridian = contacts("25 0, 25 60", "25 80, 25 9; 25 5, 40 20; 0 3, 50 4");
  ASSERT_EQ(meridian.size(), 3U);
  EXPECT_EQ(std::tuple(meridian.kind[0], meridian.lon[0]), std::tuple(ContactKind::kCross, 25.0));
  EXPECT_EQ(std::tuple(meridian.kind[1], meridian.lat[1]), std::tuple(ContactKind::kTouch, 5.0));
  EXPECT_NEAR(meridian.measures.a_dist_m[1], Judge().distance_m({25, 0}, {25, 5}), 1e-8);
  EXPECT_NEAR(meridian.overlaps.length_m[0], Judge().distance_m({25, 9}, {25, 60}), 1e-8);

  const Contacts pole = contacts("0 80, 180 80", "90 70, -90 80");
  ASSERT_EQ(pole.size(), 1U);
  EXPECT_NEAR(pole.lat[0], 90, 1e-13);
  EXPECT_NEAR(pole.measures.angle[0], 90, 1e-9);
  EXPECT_EQ(contacts("0 0, 90 0", "10 -9, 20 30").lat[0], 0);

  Random random(4);
  for (const Lattice& lattice : kLattices) {
    SCOPED_TRACE(lattice.name);
    const TestLayer first = lattice_lines(random, lattice, 3);
    const TestLayer second = lattice_lines(random, lattice, 3, first);
    expect_valid(engine(), first, &second, kWgs84, 0);
    EXPECT_EQ(count_contacts(engine(), first.lines(), first.lines(), {.sphere = kWgs84}).overlap > 0,
              count_contacts(engine(), first.lines(), first.lines()).overlap > 0);
  }
}

TEST_P(EveryBackEnd, GeodesicContactsAreFilteredByTheirOwnAnglesAndTimes) {
  const TestLayer a("-10 -10, 10 11");
  const TestLayer b("0 -20, 0 20");
  const Contacts all = intersect(engine(), a.lines(), b.lines(), {.sphere = kWgs84, .measures = true});
  const auto count = [&](IntersectOptions options) {
    options.sphere = kWgs84;
    return count_contacts(engine(), a.lines(), b.lines(), options).cross;
  };
  EXPECT_EQ(count({.min_angle = all.measures.angle[0]}), 1U);
  EXPECT_EQ(count({.min_angle = all.measures.angle[0] + 1e-9}), 0U);
  const std::vector<double> times{0, 1e4};
  const double dt = 1e4 * std::abs(all.measures.a_fraction[0] - all.measures.b_fraction[0]);
  const TestLayer slanted("-1e-9 -20, 1e-9 20");
  for (const TestLayer* other : {&b, &slanted}) {
    for (const double more : {-1e-4, 1e-4}) {
      EXPECT_EQ(intersect(engine(), a.lines(), other->lines(),
                          {.sphere = kWgs84, .max_dt = dt + more, .a_times = times, .b_times = times})
                    .size(),
                more > 0 ? 1U : 0U);
    }
  }
}

TEST_P(EveryBackEnd, OnlyLengthsTakeArcsWithTwoGeodesics) {
  const TestLayer layer("1 1, 2 2; 5 5, 0 0, 179.5 0; 10 20, -170 -20");
  const Lengths lengths = length(engine(), layer.lines(), {.sphere = kWgs84});
  EXPECT_NEAR(lengths.length_m[2], Judge().distance_m({10, 20}, {-170, -20}), 3e-8);
  EXPECT_TRUE(have_same_bits(lengths, length(engine(), layer.lines(), {.ellipsoid = kWgs84})));
  const TestLayer two("1 1, 2 2; 5 5, 0 0, 179.5 0");
  try {
    intersect(engine(), TestLayer("0 0, 1 1").lines(), two.lines(), {.sphere = kWgs84});
    FAIL();
  } catch (const CoordinateError& error) {
    EXPECT_EQ(std::tuple(error.input(), error.place()), std::tuple(1, Place{1, 0, 1}));
    EXPECT_NE(error.reason().find("two geodesics"), std::string::npos);
  }
  EXPECT_THROW(densify(engine(), two.lines(), {.sphere = kWgs84}), CoordinateError);
  EXPECT_THROW(bin(engine(), two.lines(), Grid(10), kWgs84), CoordinateError);

  // Just short of that, the geodesic is thousands of kilometres from the great circle.
  const TestLayer far("0 -30, 179.5 29.9");
  const TestLayer across("90 -80, 90 80; 0 60, 170 80");
  expect_valid(engine(), far, &across, kWgs84, 1);
}

TEST_P(EveryBackEnd, GeodesicsAreSplitAtTheirContacts) {
  const Judge judge;
  Random random(5);
  const TestLayer a = routes(random, judge, kCentres[1], 8, 1e6);
  const TestLayer b = routes(random, judge, kCentres[1], 6, 1e6);
  Engine reference = reference_engine();
  const Contacts contacts = intersect(reference, a.lines(), b.lines(), {.sphere = kWgs84, .measures = true});
  const Pieces pieces = split(engine(), a.lines(), b.lines(), {.sphere = kWgs84});
  EXPECT_TRUE(have_same_bits(split(engine(), a.lines(), {.sphere = kWgs84}),
                             split(reference, a.lines(), {.sphere = kWgs84})));
  EXPECT_NEAR(std::accumulate(pieces.length_m.begin(), pieces.length_m.end(), 0.0),
              total_length(engine(), a.lines(), {.sphere = kWgs84}).value(), 1e-7);
  ASSERT_GT(contacts.size(), 10U);
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    std::size_t matches = 0;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
      matches += pieces.vertex[piece] == contacts.a_vertex[row] && pieces.lon[piece] == contacts.lon[row] &&
                 std::abs(pieces.start_dist_m[piece] - contacts.measures.a_dist_m[row]) < 1e-8;
    }
    ASSERT_EQ(matches, 1U) << row;
  }
}

// By bisection wherever two places that are 5 km apart lie in different cells of a degree.
void add_by_cell(const Judge& judge, const Segment& arc, std::map<std::pair<int, int>, double>& lengths_m) {
  const auto cell_at = [&](double fraction) {
    const LonLat at = judge.along(arc, fraction);
    return std::pair(static_cast<int>(std::floor(at.lon) + 180) % 360,
                     static_cast<int>(std::floor(at.lat) + 90));
  };
  const double length_m = judge.distance_m(arc.from, arc.to);
  for (double from = 0; from < 1;) {
    const auto cell = cell_at(from);
    double inside = from;
    double beyond = std::min(1.0, from + 5e3 / length_m);
    for (int step = 0; step < 50 && cell_at(beyond) != cell; ++step) {
      const double middle = (inside + beyond) / 2;
      (cell_at(middle) == cell ? inside : beyond) = middle;
    }
    lengths_m[cell] += (beyond - std::exchange(from, beyond)) * length_m;
  }
}

TEST_P(EveryBackEnd, GeodesicsAreBinned) {
  const TestLayer layer(
      "-20.5 40.2, 5.3 47.9; 175.2 -30.1, -172.7 -41.3, -172.7 -35.5; 60.2 88.5, 170.1 87.3; 0.5 0.5, 0.51 "
      "0.505");
  Engine reference = reference_engine();
  for (const Ellipsoid& ellipsoid : kEllipsoids) {
    std::map<std::pair<int, int>, double> wanted_m;
    for (const std::int64_t arc : {0, 2, 3, 5, 7})
      add_by_cell(Judge(ellipsoid), arc_of(layer, arc), wanted_m);
    const Grid grid(1);
    const Cells cells = bin(engine(), layer.lines(), grid, ellipsoid);
    EXPECT_TRUE(have_same_bits(cells, bin(reference, layer.lines(), grid, ellipsoid)));
    ASSERT_EQ(cells.size(), wanted_m.size());
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const CellPlace at = grid.place(cells.id[row]);
      ASSERT_NEAR(cells.length_m[row], wanted_m.at({at.column, at.row}), kMicrometre)
          << at.column << " " << at.row;
    }
  }
  // Through a corner, over a pole, and along the equator.
  EXPECT_EQ(bin(engine(), TestLayer("-10 -10, 10 10").lines(), Grid(30), kWgs84).size(), 2U);
  const Cells polar = bin(engine(), TestLayer("10 80, -170 70").lines(), Grid(30), kWgs84);
  ASSERT_EQ(polar.size(), 2U);
  EXPECT_NEAR(polar.length_m[1], Judge().distance_m({10, 80}, {0, 90}), 1e-8);
  EXPECT_NEAR(bin(engine(), TestLayer("-10 0, 100 0").lines(), Grid(30), kWgs84).length_m[1],
              6378137 * M_PI / 6, 1e-8);

  Bins timed(engine(), Grid(1), Binned::kLengthsAndDurations, kWgs84);
  const TestLayer track("-20.5 40.2, 5.3 47.9");
  timed.add(track.lines(), std::vector<double>{0, distance(track.vertices[0], track.vertices[1], kWgs84)});
  const Cells cells = timed.cells();
  for (std::size_t row = 0; row < cells.size(); ++row)
    ASSERT_NEAR(cells.duration_s[row], cells.length_m[row], 1e-8);
}

TEST_P(EveryBackEnd, GeodesicsAreDensified) {
  const TestLayer layer("100 10, -120 50; -120 50, 100 10; 10 80, -170.001 70; 0 0, 179 -0.5");
  for (const Ellipsoid& ellipsoid : {kEllipsoids[0], kEllipsoids[2]}) {
    const Judge judge(ellipsoid);
    const Densified dense = densify(engine(), layer.lines(), {.sphere = ellipsoid, .tolerance_m = 100});
    const auto of_feature = [&](int feature) {
      return std::vector(dense.vertices.begin() + dense.part_offsets[dense.feature_offsets[feature]],
                         dense.vertices.begin() + dense.part_offsets[dense.feature_offsets[feature + 1]]);
    };
    std::vector<LonLat> backwards = of_feature(1);
    std::ranges::reverse(backwards);
    EXPECT_EQ(of_feature(0), backwards);
    EXPECT_EQ(dense.feature_offsets[1], 2);
    double worst_m = 0;
    for (std::size_t i = 0; i < dense.vertices.size(); ++i) {
      if (dense.source_fraction[i] == 0) continue;
      const Segment arc = arc_of(layer, dense.source_vertex[i]);
      const LonLat at = dense.vertices[i];
      const LonLat before = dense.vertices[i - 1];
      ASSERT_LE(judge.distance_m(at, judge.along(arc, dense.source_fraction[i])), kMicrometre) << i;
      if (std::abs(at.lon - before.lon) < 180)
        worst_m = std::max(
            worst_m, std::abs(judge.left_m(arc, {(at.lon + before.lon) / 2, (at.lat + before.lat) / 2})));
    }
    EXPECT_LE(worst_m, 100);
    EXPECT_GT(worst_m, 50);
  }
}

}  // namespace
}  // namespace geoarc::test
