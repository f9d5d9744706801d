#include "geoarc/snap.h"

#include <algorithm>
#include <cmath>

#include "geoarc/error.h"
#include "oracle/vector.h"
#include "support/back_ends.h"
#include "support/generators.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

std::vector<LonLat> all(const Column<LonLat>& column) { return {column.begin(), column.end()}; }

TEST_P(EveryBackEnd, SnapGivesKnownPlaces) {
  constexpr double kDegreeM = 111195.0802335329;
  const struct {
    const char *name, *a, *b;
    double distance_m;
    const char *want_a, *want_b;
    std::size_t moved;
  } cases[] = {
      {"to the first", "5 5, 1.000000001 1, 1 1", "1 1.000000001, 6 6", 0.001,
       "5 5, 1.000000001 1, 1.000000001 1", "1.000000001 1, 6 6", 2},
      {"at the limit", "0 0", "1 0", kDegreeM, "0 0", "0 0", 1},
      {"an ulp past it", "0 0", "1 0", std::nextafter(kDegreeM, 0), "0 0", "1 0", 0},
      {"a chain", "0 0, 1 0", "2 0", 1.5 * kDegreeM, "0 0, 0 0", "2 0", 1},
      {"a nanometre", "25 0", "25.000000000000004 0, 25.000000000000014 0", 1e-9, "25 0",
       "25 0, 25.000000000000014 0", 1},
      {"a seam keeps its sides", "180 7, -180 7", "-179.999999999 7", 0.001, "180 7, -180 7", "-180 7", 1},
      {"a turn that would round", "0.1 7", "360.1 7", 0.001, "0.1 7", "0.1 7", 1},
      {"a pole keeps its longitudes", "0 90, 90 90", "50 89.999999999", 0.001, "0 90, 90 90", "50 90", 1},
      {"the whole globe", "10 20", "-170 -20", 1e9, "10 20", "10 20", 1},
  };
  for (const auto& [name, a, b, distance_m, want_a, want_b, moved] : cases) {
    const Snapped got = snap(engine(), TestLayer(a).points(), TestLayer(b).points(), {distance_m});
    EXPECT_EQ(all(got.a), TestLayer(want_a).vertices) << name;
    EXPECT_EQ(all(got.b), TestLayer(want_b).vertices) << name;
    EXPECT_EQ(got.moved, moved) << name;
  }
}

TEST_P(EveryBackEnd, SnapChecksItsArguments) {
  const TestLayer good("0 0, 1 1");
  EXPECT_TRUE(snap(engine(), {}, {}).a.empty());
  EXPECT_EQ(snap(engine(), {}, good.in_radians().points(), {2e5}).moved, 1U);
  EXPECT_THROW(snap(engine(), good.points(), TestLayer("0 91").points()), CoordinateError);
  EXPECT_THROW(snap(engine(), good.points(), good.in_radians().points()), UsageError);
  EXPECT_THROW(snap(engine(), good.points(), {}, {NAN}), UsageError);
}

void expect_guarantees(const std::vector<LonLat>& before, const std::vector<LonLat>& after,
                       double distance_m) {
  const auto metres = [](const oracle::Vector& p, const oracle::Vector& q) {
    return (oracle::angle_rad(p, q) * kEarthRadiusM).rounded();
  };
  std::vector<oracle::Vector> from;
  std::vector<oracle::Vector> places;
  for (std::size_t i = 0; i < before.size(); ++i) {
    from.push_back(oracle::unit_vector(before[i]));
    if (before[i] != after[i]) continue;
    const auto is_same = [&](const oracle::Vector& place) { return oracle::coincide(place, from[i]); };
    if (std::ranges::any_of(places, is_same)) continue;
    for (const oracle::Vector& place : places) EXPECT_GT(metres(place, from[i]), distance_m);
    places.push_back(from[i]);
  }
  EXPECT_GT(places.size(), 10U);
  EXPECT_LT(places.size(), before.size() / 3);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const oracle::Vector to = oracle::unit_vector(after[i]);
    EXPECT_LE(metres(from[i], to), distance_m);
    EXPECT_TRUE(std::ranges::any_of(places, [&](const auto& place) { return oracle::coincide(place, to); }));
    EXPECT_EQ(after[i], after[std::ranges::find(before, before[i]) - before.begin()]);
  }
}

TEST_P(EveryBackEnd, SnapKeepsItsGuarantees) {
  Random random(1);
  for (const LonLat centre : {LonLat{0, 0}, LonLat{180, 33}, LonLat{0, 90}, LonLat{-47, -41}}) {
    for (const double distance_m : {2e-8, 0.001, 5e5}) {
      SCOPED_TRACE(to_text(centre) + ", " + to_text(distance_m) + " m");
      std::vector<LonLat> before;
      for (int i = 0; i < 200; ++i) {
        const double away_rad = std::sqrt(random.uniform(0, 16)) * distance_m / kEarthRadiusM;
        before.push_back(i % 5 == 4 ? before[random.integer(0, i - 1)]
                                    : travel(centre, random.uniform(0, 7), away_rad));
      }
      expect_guarantees(before, all(snap(engine(), {before}, {}, {distance_m}).a), distance_m);
    }
  }
}

TEST_P(EveryBackEnd, SnapGivesTheSameBitsForCrowdsAndChains) {
  Random random(2);
  std::vector<LonLat> crowds;
  std::vector<LonLat> chain;
  for (int i = 0; i < 40000; ++i) {
    crowds.push_back({(i < 20000 ? 10 : 10.000012) + random.uniform(0, 1e-6), random.uniform(0, 1e-6)});
    chain.push_back({20 + i * 5e-6, 0});
  }
  const Snapped got = snap(engine(), {crowds}, {chain}, {1});
  EXPECT_EQ(std::ranges::count(got.a, crowds[0]), 20000);
  EXPECT_EQ(std::ranges::count(got.a, crowds[20000]), 20000);
  Engine reference = reference_engine();
  static const Snapped want = snap(reference, {crowds}, {chain}, {1});
  EXPECT_TRUE(same_bits(got.b, want.b));
  EXPECT_EQ(got.moved, want.moved);
}

}  // namespace
}  // namespace geoarc::test
