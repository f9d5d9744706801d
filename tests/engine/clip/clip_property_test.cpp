#include <cmath>

#include "engine/clip/clip_checks.h"
#include "oracle/vector.h"
#include "support/back_ends.h"
#include "support/generators.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

using Starts = ZoneLayer::Starts;

struct Block {
  int west, south, east, north;
};

LonLat node(const Lattice& lattice, int column, int row) {
  return {lattice.south_west.lon + column * lattice.step.lon,
          lattice.south_west.lat + row * lattice.step.lat};
}

// Through every node on the way. A block as wide as the globe has a seam.
std::vector<LonLat> outline(const Lattice& lattice, const Block& block) {
  std::vector<LonLat> ring;
  for (int x = block.west; x < block.east; ++x) ring.push_back(node(lattice, x, block.south));
  for (int y = block.south; y < block.north; ++y) ring.push_back(node(lattice, block.east, y));
  for (int x = block.east; x > block.west; --x) ring.push_back(node(lattice, x, block.north));
  for (int y = block.north; y >= block.south; --y) ring.push_back(node(lattice, block.west, y));
  return ring;
}

// A block, perhaps of no height, or half of a small one; either way round, and some with a spike.
std::vector<LonLat> lattice_ring(Random& random, const Lattice& lattice) {
  Block block{};
  block.west = random.integer(0, lattice.columns - 2);
  block.east = random.integer(block.west + 1, lattice.columns - 1);
  block.south = random.integer(0, lattice.rows - 1);
  block.north = random.integer(block.south, lattice.rows - 1);
  std::vector<LonLat> ring = outline(lattice, block);
  if (lattice.step.lon == 1 && random.chance(0.4)) {
    ring = {ring[0], node(lattice, block.east, block.south), node(lattice, block.west, block.north), ring[0]};
  }
  if (random.chance(0.3)) {
    const auto at = ring.begin() + random.integer(0, static_cast<int>(ring.size()) - 1);
    const LonLat base = *at;
    ring.insert(at, {base, {base.lon, base.lat - std::copysign(lattice.step.lat, base.lat)}});
  }
  if (random.chance(0.5)) std::ranges::reverse(ring);
  return ring;
}

ZoneLayer lattice_zones(Random& random, const Lattice& lattice, int count) {
  ZoneLayer zones;
  for (int zone = 0; zone < count; ++zone) {
    zones.add(Starts::kZone, lattice_ring(random, lattice));
    while (random.chance(0.4)) {
      zones.add(random.chance(0.5) ? Starts::kHole : Starts::kPolygon, lattice_ring(random, lattice));
    }
  }
  return zones;
}

ZoneLayer tiles_of_globe(int columns, int rows) {
  const Lattice lattice{"", {-180, -90}, columns + 1, rows + 1, {360.0 / columns, 180.0 / rows}};
  ZoneLayer zones;
  for (int i = 0; i < columns * rows; ++i) {
    zones.add(Starts::kZone, outline(lattice, {i % columns, i / columns, i % columns + 1, i / columns + 1}));
  }
  return zones;
}

TestLayer wandering_lines(Random& random, std::size_t count) {
  TestLayer lines;
  add_walks(random, {.lines = count, .arcs_each = 4, .step_rad = 0.5, .spread_rad = 3}, lines);
  return lines;
}

TestLayer reversed(TestLayer layer) {
  for (std::size_t part = 0; part + 1 < layer.part_offsets.size(); ++part) {
    std::reverse(layer.vertices.begin() + layer.part_offsets[part],
                 layer.vertices.begin() + layer.part_offsets[part + 1]);
  }
  return layer;
}

void check_all(const std::vector<ClipCase>& cases, Engine& engine, std::size_t least_visits) {
  std::size_t visits = 0;
  for (const ClipCase& one : cases) {
    SCOPED_TRACE("case " + std::to_string(&one - cases.data()));
    one.check(engine);
    visits += one.visits.size();
  }
  EXPECT_GE(visits, least_visits) << "the generator exercises too little";
}

TEST_P(EveryBackEnd, ClipMatchesTheOracleOnLattices) {
  static const std::vector<ClipCase> kCases = [] {
    std::vector<ClipCase> cases;
    for (std::uint64_t seed = 0; seed < 5 * std::size(kLattices); ++seed) {
      Random random(seed);
      const Lattice& lattice = kLattices[seed % std::size(kLattices)];
      const ZoneLayer zones = lattice_zones(random, lattice, 3);
      cases.emplace_back(lattice_lines(random, lattice, 6, zones.rings), zones);
    }
    return cases;
  }();
  check_all(kCases, engine(), 400);
}

// Stars from a millimetre to thousands of kilometres wide, with long and short arcs through them.
TEST_P(EveryBackEnd, ClipIsRightToTheLastBitAtEveryScale) {
  static const std::vector<ClipCase> kCases = [] {
    std::vector<ClipCase> cases;
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
      Random random(seed);
      const LonLat centre = random.position();
      const double size_rad = random.log_uniform(1e-10, 1);
      std::vector<LonLat> star(9);
      for (int i = 0; i < 8; ++i) star[i] = travel(centre, i * 0.785, size_rad * random.uniform(0.2, 1));
      star.back() = star.front();
      ZoneLayer zones;
      zones.add(Starts::kZone, star);
      TestLayer lines;
      add_walks(random,
                {.lines = 3, .arcs_each = 4, .step_rad = size_rad, .centre = centre, .spread_rad = size_rad},
                lines);
      lines.add_feature({travel(centre, 1, 1.5), travel(centre, 1, -1.5)});
      if (seed % 3 == 1) lines = lines.in_radians();
      if (seed % 4 == 1) zones.rings = zones.rings.in_radians();
      cases.emplace_back(lines, zones);
    }
    return cases;
  }();
  check_all(kCases, engine(), 70);
}

TEST_P(EveryBackEnd, VisitsToTilesOfTheGlobeAddUpToEachLine) {
  Random random(1);
  const TestLayer lines = wandering_lines(random, 100);
  const Visits got = clip(engine(), lines.lines(), tiles_of_globe(24, 12).polygons());
  std::vector<long double> sums_m(100);
  for (std::size_t row = 0; row < got.size(); ++row) sums_m[got.entry.vertex[row] / 5] += got.length_m[row];
  for (std::size_t line = 0; line < sums_m.size(); ++line) {
    oracle::Real length_rad;
    for (std::size_t i = 5 * line; i < 5 * line + 4; ++i) {
      length_rad = length_rad + angle_rad(oracle::unit_vector(lines.vertices[i]),
                                          oracle::unit_vector(lines.vertices[i + 1]));
    }
    const double want_m = (length_rad * kEarthRadiusM).rounded();
    EXPECT_NEAR(static_cast<double>(sums_m[line]), want_m, 2 * ulp(want_m));
  }
  EXPECT_EQ(got.totals.in_none_m.value(), 0);
  EXPECT_EQ(got.totals.in_several_m.value(), 0);
  EXPECT_EQ(std::ranges::count(got.entry_from, EntryFrom::kStart), 100);
  EXPECT_EQ(std::ranges::count(got.entry_from, EntryFrom::kOutside), 0);
}

TEST_P(EveryBackEnd, TilesLeaveNoGapAlongTheirBorders) {
  Random random(2);
  const TestLayer lines = lattice_lines(random, kLattices[6], 200);
  const Visits got = clip(engine(), lines.lines(), tiles_of_globe(8, 6).polygons());
  EXPECT_EQ(got.totals.in_none_m.value(), 0);
  EXPECT_GT(got.totals.in_several_m.value(), 0);
}

TEST_P(EveryBackEnd, ReversingLinesOrRingsChangesNoLength) {
  const auto sorted_lengths = [&](const TestLayer& lines, const ZoneLayer& zones) {
    const Visits got = clip(engine(), lines.lines(), zones.polygons());
    std::vector<double> lengths(got.length_m.begin(), got.length_m.end());
    std::ranges::sort(lengths);
    return lengths;
  };
  Random random(3);
  for (const Lattice& lattice : kLattices) {
    ZoneLayer zones = lattice_zones(random, lattice, 8);
    const TestLayer lines = lattice_lines(random, lattice, 30, zones.rings);
    const std::vector<double> want = sorted_lengths(lines, zones);
    EXPECT_GT(want.size(), 20U) << lattice.name;
    EXPECT_TRUE(std::ranges::equal(sorted_lengths(reversed(lines), zones), want, length_matches))
        << lattice.name;
    zones.rings = reversed(zones.rings);
    EXPECT_TRUE(std::ranges::equal(sorted_lengths(lines, zones), want, length_matches)) << lattice.name;
  }
}

// Enough of them for a fine grid, with edges that span many cells and faces.
TEST_P(EveryBackEnd, EachPointIsInItsOwnTile) {
  Random random(4);
  TestLayer points;
  for (int i = 0; i < 30'000; ++i) points.vertices.push_back(random.position());
  ZoneLayer zones;
  for (int west = -180; west < 180; ++west) {
    zones.add(Starts::kZone, outline({"", {-180, -90}, 0, 0, {1, 90}}, {west + 180, 0, west + 181, 2}));
    if (west != 17) continue;
    zones.rings.vertices[zones.rings.vertices.size() - 2].lat =
        89.99999999;  // All but antipodal to the next.
  }
  const PointsInZones got = clip(engine(), points.points(), zones.polygons());
  ASSERT_EQ(got.size(), points.vertices.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    wrong += got.point[i] != static_cast<std::int64_t>(i) ||
                     got.zone[i] != std::floor(points.vertices[i].lon + 180)
                 ? 1
                 : 0;
  }
  EXPECT_EQ(wrong, 0U);
}

TEST_P(EveryBackEnd, ClipGivesTheSameBitsEverywhere) {
  Random random(5);
  static const ZoneLayer kZones = [&] {
    ZoneLayer zones = tiles_of_globe(24, 12);
    for (int i = 0; i < 10; ++i) zones.add(Starts::kZone, lattice_ring(random, kLattices[6]));
    return zones;
  }();
  static const TestLayer kLines = [&] {
    TestLayer lines = lattice_lines(random, kLattices[6], 100, kZones.rings);
    add_walks(random, {.lines = 1200, .arcs_each = 4, .step_rad = 0.5, .spread_rad = 3}, lines);
    return lines;
  }();
  static Engine reference = reference_engine();
  static const Visits kWant = clip(reference, kLines.lines(), kZones.polygons());
  const Visits got = clip(engine(), kLines.lines(), kZones.polygons());
  EXPECT_GT(got.size(), 16'384U);
  for (const auto ends : {&Visits::entry, &Visits::exit}) {
    EXPECT_TRUE(same_bits((got.*ends).vertex, (kWant.*ends).vertex));
    for (const auto column : {&VisitEnds::fraction, &VisitEnds::lon, &VisitEnds::lat}) {
      EXPECT_TRUE(same_bits(got.*ends.*column, kWant.*ends.*column));
    }
  }
  EXPECT_TRUE(same_bits(got.zone, kWant.zone) && same_bits(got.number, kWant.number));
  EXPECT_TRUE(same_bits(got.length_m, kWant.length_m) && same_bits(got.entry_dist_m, kWant.entry_dist_m));
  EXPECT_TRUE(same_bits(got.entry_from, kWant.entry_from));
  EXPECT_TRUE(same_bits(got.totals.length_m, kWant.totals.length_m));
  EXPECT_EQ(got.totals.in_several_m.value(), kWant.totals.in_several_m.value());

  static const PointsInZones kHeld = clip(reference, kLines.points(), kZones.polygons());
  const PointsInZones held = clip(engine(), kLines.points(), kZones.polygons());
  EXPECT_TRUE(same_bits(held.point, kHeld.point) && same_bits(held.zone, kHeld.zone));
}

}  // namespace
}  // namespace geoarc::test
