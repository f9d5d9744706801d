#include <algorithm>
#include <numbers>

#include "geoarc/error.h"
#include "geoarc/rings.h"
#include "oracle/zones.h"
#include "support/back_ends.h"
#include "support/device_array.h"
#include "support/zone_layer.h"

namespace geoarc::test {
namespace {

// The rings by their numbers in the input, with `+` before each polygon but the first: "0 2 + 1".
std::string text_of(const RingNesting& nesting) {
  std::string text;
  for (std::int64_t i = 0; i < std::ssize(nesting.order); ++i) {
    if (i > 0) text += std::ranges::binary_search(nesting.polygon_offsets, i) ? " + " : " ";
    text += std::to_string(nesting.order[i]);
  }
  EXPECT_EQ(nesting.polygon_offsets.back(), std::ssize(nesting.order));
  return text;
}

// A degree is 111 km, so 1e-6 is 0.11 m.
TEST_P(EveryBackEnd, NestsKnownRings) {
  const std::string box = "0 0, 4 0, 4 4, 0 4, 0 0 | ";
  const std::string band = "-180 -60, -60 -60, 60 -60, 180 -60, 180 60, 60 60, -60 60, -180 60, -180 -60 | ";
  const struct {
    const char* name;
    std::string rings;
    const char* want;
  } cases[] = {
      {"a hole before its shell", "1 1, 2 1, 2 2, 1 1 | 5 5, 6 5, 6 6, 5 5 | 0 0, 4 0, 4 4, 0 4, 0 0",
       "1 + 2 0"},
      {"an island with a lake, in a lake",
       "1.8 1.2, 1.9 1.2, 1.9 1.3, 1.8 1.2 | 1 1, 2 1, 2 2, 1 1 | " + box + "0.2 0.5, 3 0.5, 3 3.5, 0.2 0.5",
       "1 0 + 2 3"},
      {"other features do not count", "0 0, 4 0, 4 4, 0 4, 0 0; 1 1, 2 1, 2 2, 1 1 | 7 7, 8 7, 8 8, 7 7",
       "0 + 1 + 2"},
      {"across 180", "170 -10, 170 10, -170 10, -170 -10, 170 -10 | 174 -2, 182 -2, 178 2, 174 -2", "0 1"},
      {"round a pole", "0 85, 120 85, -120 85, 0 85 | 0 70, 120 70, -120 70, 0 70", "1 0"},
      {"over a seam",
       "-180 -70, -60 -70, 60 -70, 180 -70, 180 -90, -180 -90, -180 -70 | 0 -88, 120 -88, -120 -88, 0 -88",
       "0 1"},
      {"in a band", band + "175 0, -175 0, 180 5, 175 0 | 0 85, 9 85, 9 86, 0 85", "0 1 + 2"},
      {"at the end of an axis", "-9 -9, 9 -9, 9 9, -9 9, -9 -9 | 0 0, 0.1 0, 0 0.1, 0 0", "0 1"},
      {"under an arc's bulge",
       "0 50, 40 50, 40 60, 0 60, 0 50 | 19 60.5, 21 60.5, 20 61, 19 60.5 | 19 50.5, 21 50.5, 20 51, 19 50.5",
       "0 1 + 2"},
      {"shells that cross", box + "2 2, 6 2, 6 6, 2 6, 2 2", "0 + 1"},
      {"across an inlet", "0 0, 4 0, 4 4, 2.6 4, 2.5 1, 2.4 4, 0 4, 0 0 | 1 2, 3 2, 3 3, 1 2", "0 + 1"},
      {"a repeat", box + "0 0, 4 0, 4 4, 0 4, 0 0", "0 + 1"},
      {"a repeat written another way", box + "4 0, 1 0, 0 0, 0 3, 0 4, 4 4, 4 0", "0 + 1"},
      {"a repeat with noise", box + "1e-9 1e-9, 4.000000001 1e-9, 4 4, 0 4, 1e-9 1e-9", "0 + 1"},
      {"a hole that touches", box + "0 2, 2 1, 2 3, 0 2", "0 1"},
      {"a hole of the shell's own vertices", box + "0 0, 4 0, 4 4, 0 0", "0 1"},
      {"a bay that fills a notch", "0 0, 4 0, 4 4, 2 1, 0 4, 0 0 | 4 4, 2 1, 0 4, 4 4", "0 + 1"},
      {"0.9 m out", box + "-8e-6 2, 2 1, 2 3, -8e-6 2", "0 1"},
      {"1.1 m out", box + "-1e-5 2, 2 1, 2 3, -1e-5 2", "0 + 1"},
      {"0.9 m out along an edge", box + "-8e-6 1, 2 2, -8e-6 3, -8e-6 1", "0 1"},
      {"a speck off the coast", box + "-1e-6 2, -3e-6 2, -3e-6 2.000002, -1e-6 2", "0 + 1"},
      {"a speck that overlaps the coast by noise", box + "1e-9 2, -3e-6 2, -3e-6 2.000002, 1e-9 2", "0 + 1"},
      {"a speck within the coast", box + "-1e-9 2, 3e-6 2, 3e-6 2.000002, -1e-9 2", "0 1"},
      {"a wall 0.1 m thick",
       "0 0, 1e-4 0, 1e-4 1e-4, 0 1e-4, 0 0 | 1e-6 1e-6, 9.9e-5 1e-6, 9.9e-5 9.9e-5, 1e-6 9.9e-5, 1e-6 1e-6",
       "0 1"},
      {"rings with no edge", box + " | 1 1 | 9 9", "0 2 + 1 + 3"},
      {"no rings", "", ""},
  };
  for (const auto& [name, rings, want] : cases) {
    const TestLayer layer(rings);
    const DeviceArray vertices(layer.vertices, on_gpu());
    EXPECT_EQ(text_of(nest_rings(engine(), {{vertices.input(), layer.part_offsets, layer.feature_offsets}})),
              want)
        << name;
    EXPECT_EQ(text_of(nest_rings(engine(), {layer.in_radians().lines()})), want) << name << ", in radians";
  }
}

TEST(NestRings, HeedsInvertedRingsAndTheTolerance) {
  Engine engine = reference_engine();
  ZoneLayer zones("0 0, 4 0, 4 4, 0 0 | 50 0, 54 0, 54 4, 50 0");
  zones.inverted = {0, 1};
  EXPECT_EQ(text_of(nest_rings(engine, zones.polygons())), "1 0");
  zones.inverted = {1, 1};
  EXPECT_EQ(text_of(nest_rings(engine, zones.polygons())), "0 + 1");

  const TestLayer poking("0 0, 4 0, 4 4, 0 4, 0 0 | -0.001 2, 2 1, 2 3, -0.001 2");
  EXPECT_EQ(text_of(nest_rings(engine, {poking.lines()}, 120)), "0 1");
  EXPECT_EQ(text_of(nest_rings(engine, {poking.lines()}, 120, 2 * kEarthRadiusM)), "0 + 1");
  EXPECT_THROW(nest_rings(engine, {poking.lines()}, -1), UsageError);
  EXPECT_THROW(nest_rings(engine, {TestLayer("0 0, 4 0, 4 4, 0 0 | 1 1, 2 1").lines()}), CoordinateError);
}

// By the oracle: the whole of the inner ring, taken as a line, is one visit to the outer.
bool lies_inside(const std::vector<LonLat>& inner, const std::vector<LonLat>& outer) {
  ZoneLayer zone;
  zone.add(ZoneLayer::Starts::kZone, outer);
  const oracle::Zone exact(zone.polygons(), 0);
  if (!exact.holds(oracle::unit_vector(inner.front()))) return false;
  TestLayer line;
  line.add_feature(inner);
  return exact.visits(line.lines(), 0, 1e-13).size() == 1;
}

std::vector<LonLat> star(Random& random, LonLat centre, double size_rad, int corners) {
  std::vector<LonLat> ring;
  const double turn = (random.chance(0.5) ? 2 : -2) * std::numbers::pi / corners;
  for (int i = 0; i < corners; ++i)
    ring.push_back(travel(centre, i * turn, size_rad * random.uniform(0.6, 1)));
  ring.push_back(ring.front());
  return ring;
}

// Stars of many sizes in one place, which hold, cross or miss each other.
TEST_P(EveryBackEnd, NestingMatchesTheOracle) {
  constexpr std::int64_t kRings = 8;
  static TestLayer layer;
  static const std::vector<std::vector<std::int64_t>> kHolders = [] {
    std::vector<std::vector<std::int64_t>> holders;
    Random random(1);
    for (int feature = 0; feature < 20; ++feature) {
      const LonLat places[] = {random.position(), {180, 0}, {0, -90}};
      const double size_rad = random.log_uniform(1e-3, 1.2);
      std::vector<std::vector<LonLat>> rings;
      layer.feature_offsets.push_back(layer.feature_offsets.back());
      for (int i = 0; i < kRings; ++i) {
        const LonLat centre =
            travel(places[feature % 3], random.uniform(0, 7), size_rad * random.uniform(0.01, 0.1));
        rings.push_back(star(random, centre, size_rad * random.log_uniform(0.03, 1), i == 0 ? 20 : 5));
        layer.add_part(rings.back());
      }
      for (std::int64_t inner = 0; inner < kRings; ++inner) {
        holders.emplace_back();
        for (std::int64_t outer = 0; outer < kRings; ++outer) {
          if (outer != inner && lies_inside(rings[inner], rings[outer]))
            holders.back().push_back(feature * kRings + outer);
        }
      }
    }
    return holders;
  }();
  const RingNesting got = nest_rings(engine(), {layer.lines()}, 0);
  std::int64_t holes = 0;
  for (std::int64_t i = 0, shell = 0; i < std::ssize(got.order); ++i) {
    const std::int64_t ring = got.order[i];
    if (std::ranges::binary_search(got.polygon_offsets, i)) shell = ring;
    std::int64_t want = ring;
    for (const std::int64_t outer : kHolders[ring]) {
      if (kHolders[ring].size() % 2 == 0 || kHolders[outer].size() % 2 != 0) continue;
      if (want == ring || kHolders[outer].size() > kHolders[want].size()) want = outer;
    }
    EXPECT_EQ(shell, want) << "ring " << ring % kRings << " of " << layer.text(ring / kRings);
    holes += want != ring ? 1 : 0;
  }
  EXPECT_GT(holes, 30);
}

// A comb on a lattice, as from a raster. The way from one cell to the next runs through the comb's vertices.
TEST(NestRings, FindsTheHolesOfAComb) {
  constexpr int kTeeth = 40;
  std::vector<LonLat> comb{{0, -1}};
  for (double west = 0; west < kTeeth; ++west)
    comb.insert(
        comb.end(),
        {{west, 0}, {west, 1}, {west + 0.5, 1}, {west + 0.5, 0}, {west + 0.5, -0.5}, {west + 1, -0.5}});
  comb.insert(comb.end(), {{kTeeth, -1}, {0, -1}});
  TestLayer layer;
  layer.add_feature(comb);
  std::string holes = "0";
  std::string islands;
  for (int cell = 0; cell < 2 * kTeeth - 1; ++cell) {
    const double west = 0.5 * cell + 0.125;
    layer.add_part({{west, 0}, {west + 0.25, 0}, {west, 0.25}, {west, 0}});
    (cell % 2 == 0 ? holes : islands) += (cell % 2 == 0 ? " " : " + ") + std::to_string(cell + 1);
  }
  Engine engine = reference_engine();
  EXPECT_EQ(text_of(nest_rings(engine, {layer.lines()})), holes + islands);
}

}  // namespace
}  // namespace geoarc::test
