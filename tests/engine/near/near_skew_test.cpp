// Inputs on which the search leaves out most pairs of arcs in range. They are too large for the oracle, so
// the rows are compared with those for each arc as a feature of its own, where nothing can be left out.
#include <algorithm>
#include <cmath>
#include <complex>
#include <map>

#include "engine/near/near_checks.h"
#include "geoarc/nearest.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

struct SingleArcs {
  explicit SingleArcs(const NearLayer& whole) {
    const TestLayer& lines = whole.shapes.rings;
    for (std::size_t part = 0; part + 1 < lines.part_offsets.size(); ++part) {
      for (std::int64_t vertex = lines.part_offsets[part]; vertex + 1 < lines.part_offsets[part + 1];
           ++vertex) {
        layer.shapes.rings.add_feature({lines.vertices[vertex], lines.vertices[vertex + 1]});
        if (!whole.times.empty())
          layer.times.insert(layer.times.end(), {whole.times[vertex], whole.times[vertex + 1]});
        vertices.push_back(vertex);
      }
    }
  }

  long double in_whole(const LayerPlaces& places, std::size_t row) const {
    const std::int64_t arc = places.vertex[row] / 2;
    return along(places, row) - 2 * arc + vertices[arc];
  }

  NearLayer layer;
  std::vector<std::int64_t> vertices;
};

// Requires features of one part.
std::vector<oracle::Pass> passes_by_single_arcs(const NearCase& given) {
  const SingleArcs a(given.a);
  const SingleArcs b(*given.b);
  Engine engine = reference_engine();
  const Passes rows = NearCase{"", a.layer, b.layer, given.within_m, given.max_dt}.near(engine);
  Locator in_a(given.a.lines());
  Locator in_b(given.b->lines());
  std::vector<oracle::Pass> stretches;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::int64_t feature = in_a(a.vertices[rows.a.vertex[row] / 2]).feature;
    stretches.push_back({feature, in_b(b.vertices[rows.b.vertex[row] / 2]).feature, feature,
                         a.in_whole(rows.entry, row), a.in_whole(rows.exit, row), rows.distance_m[row],
                         a.in_whole(rows.a, row)});
  }
  return oracle::joined_passes(given.problem(), stretches);
}

// A fix a minute, anywhere in a berth of 20 m, on a grid of this many steps each way.
NearLayer moored(Random& random, double east_m, int steps, double first_time) {
  std::vector<LonLat> fixes;
  std::vector<double> times;
  for (int fix = 0; fix < 480; ++fix) {
    const auto step = [&] { return 20.0 * random.integer(0, steps) / steps; };
    fixes.push_back({-74 + (east_m + step()) / 84'400, 40.6 + step() / 111'200});
    times.push_back(first_time + 60 * fix);
  }
  TestLayer layer;
  layer.add_feature(fixes);
  return {layer, times};
}

// A fix a minute on a circle of 20 m, round which it goes in three quarters of an hour.
NearLayer at_anchor(Random& random, double east_m) {
  NearLayer layer = moored(random, east_m, 1 << 20, 0);
  for (int fix = 0; LonLat & at : layer.shapes.rings.vertices) {
    const std::complex<double> swing = std::polar(20.0, 0.14 * fix++);
    at = {-74 + (east_m + swing.real() + random.uniform(0, 1)) / 84'400,
          40.6 + (swing.imag() + random.uniform(0, 1)) / 111'200};
  }
  return layer;
}

NearLayer timed_walks(Random& random, const Walks& walks) {
  NearLayer layer;
  add_walks(random, walks, layer.shapes.rings);
  for (std::size_t vertex = 0; vertex < layer.lines().vertices.size(); ++vertex)
    layer.times.push_back(static_cast<double>(vertex % (walks.arcs_each + 1)) * 1000 /
                          static_cast<double>(walks.arcs_each));
  return layer;
}

std::vector<NearCase> crowded_cases() {
  Random random(2);
  const NearLayer first = moored(random, 0, 1 << 20, 0);
  const NearLayer on_grid = moored(random, 0, 4, 0);
  const NearLayer beside = moored(random, 22, 1 << 20, 30);
  const NearLayer beside_on_grid = moored(random, 22, 4, 30);
  const NearLayer fine = timed_walks(random, {2, 300, 1e-4, {179.9, 60}, 2e-3});
  const NearLayer other_fine = timed_walks(random, {2, 200, 1e-4, {179.9, 60}, 2e-3});
  const NearLayer coarse = timed_walks(random, {3, 6, 3e-3, {179.9, 60}, 1e-3});
  const NearLayer far = timed_walks(random, {2, 150, 0.02, {0, 0}, 1});
  return {{"side by side", first, beside, 50},
          {"in and out", first, beside, 6},
          {"within an hour", first, beside, 50, 3600},
          {"few positions", on_grid, beside_on_grid, 50},
          {"few positions, within hours", on_grid, beside_on_grid, 50, 9000},
          {"few positions, in and out", on_grid, beside_on_grid, 8},
          {"at anchor", at_anchor(random, 0), at_anchor(random, 70), 50},
          {"overlapping berths", first, moored(random, 17, 1 << 20, 30), 4},
          {"a wide range", fine, other_fine, 8000},
          {"a wide range, for a while", fine, other_fine, 12000, 150},
          {"long arcs by short ones", coarse, fine, 5000},
          {"long arcs by short ones, for a while", coarse, fine, 9000, 200},
          {"short arcs by long ones", fine, coarse, 5000},
          {"5,000 km", far, timed_walks(random, {2, 150, 0.02, {50, 0}, 0.5}), 5e6},
          {"past a right angle", far, timed_walks(random, {2, 150, 0.01, {150, 0}, 0.3}), 1.3e7}};
}

Engine with_timing(EngineOptions options) {
  options.timing = true;
  return Engine(options);
}

TEST_P(EveryBackEnd, NearLeavesOutOnlyWhatDoesNotMatter) {
  static const std::vector<NearCase> cases = crowded_cases();
  static const std::vector<Passes> wanted = [] {
    Engine reference = reference_engine();
    std::vector<Passes> all;
    for (const NearCase& given : cases) {
      SCOPED_TRACE(given.name);
      expect_passes(given, all.emplace_back(given.near(reference)), passes_by_single_arcs(given));
      EXPECT_GT(all.back().size(), 0);
    }
    return all;
  }();
  Engine timed = with_timing(GetParam().options);
  std::map<std::string, int> stages;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_TRUE(same_rows(cases[i].near(timed), wanted[i])) << cases[i].name;
    for (const StageTime& stage : timed.last_call().stages) ++stages[stage.name];
  }
  EXPECT_GE(stages["find stretches"], 8);
  EXPECT_GE(stages["fit hulls"], 5);
}

// What the search keeps must not grow with the pairs of arcs in range, which here are a hundred million.
TEST(Near, KeepsLittleForVesselsSideBySide) {
  Random random(3);
  for (const int steps : {0, 5, 1 << 20}) {
    TestLayer both;
    for (const double east : {0.0, 2.5e-4}) {
      std::vector<LonLat> fixes;
      const auto jitter = [&] { return 2e-4 * random.integer(0, steps) / std::max(steps, 1); };
      while (fixes.size() < 10'000) fixes.push_back({east + jitter(), 40 + jitter()});
      both.add_feature(fixes);
    }
    Engine engine = reference_engine();
    const Passes got = near(engine, both.lines(), {.within_m = 60, .measures = true});
    EXPECT_LT(engine.last_call().peak_bytes, 4000 * both.vertices.size());
    ASSERT_EQ(got.size(), 1);
    EXPECT_EQ(got.exit.vertex[0], 9999);
    EXPECT_EQ(nearest_features(engine, both.lines()).distance_m[1], got.distance_m[0]);
    EXPECT_LT(engine.last_call().peak_bytes, 4000 * both.vertices.size());
  }
}

// Each of A's arcs that passes the limit ties with thousands of B's, which are copies of a few.
TEST(Near, KeepsLittleForVesselsThatFlickerInAndOutOfRange) {
  Random random(5);
  TestLayer both;
  std::size_t returns = 0;
  for (const double east : {0.0, 4.6e-4}) {
    std::vector<LonLat> fixes;
    while (fixes.size() < 5000)
      fixes.push_back({east + 2e-5 * random.integer(0, 1), 1e-5 * random.integer(0, 1)});
    for (std::size_t i = 0; east == 0 && i < fixes.size(); ++i)
      returns += fixes[i].lon > 0 && (i == 0 || fixes[i - 1].lon == 0) ? 1 : 0;
    both.add_feature(fixes);
  }
  Engine engine = reference_engine();
  // A's two longitudes are 48.9 and 51.1 m from B.
  EXPECT_EQ(near(engine, both.lines(), {.within_m = 50}).size(), returns);
  EXPECT_LT(engine.last_call().peak_bytes, 4000 * both.vertices.size());
}

// Points have a search and a formula of their own. As lines that repeat one vertex, they take the general
// ones.
TEST_P(EveryBackEnd, PointsGiveTheRowsOfLinesThatArePoints) {
  Random random(4);
  TestLayer points;
  TestLayer lines;
  while (points.vertices.size() < 1500) {
    const bool is_copy = !points.vertices.empty() && random.chance(0.2);
    const LonLat at = is_copy ? points.vertices[random.integer(0, 4) % points.vertices.size()]
                              : travel({10, 20}, random.uniform(0, 7), random.log_uniform(1e-10, 1));
    points.add_feature({at});
    lines.add_feature({at, at});
  }
  const TestLayer some = walks(5, 1, 60, 1e-3);
  const Points few{std::span(points.vertices).first(60)};
  const Feet within = on_arc(engine(), few, points.points(), {.tolerance_m = 3e5});
  EXPECT_GT(within.size(), 50'000);
  EXPECT_TRUE(
      same_bits(within.distance_m, on_arc(engine(), few, lines.lines(), {.tolerance_m = 3e5}).distance_m));
  for (const std::size_t k : {1, 2, 12}) {
    const Feet want = nearest_features(engine(), lines.lines(), {.k = k});
    const Feet got = nearest(engine(), points.points(), {.k = k});
    EXPECT_TRUE(same_bits(got.b_feature, want.b_feature) && same_bits(got.distance_m, want.distance_m));
    const Feet of_lines = nearest(engine(), some.points(), lines.lines(), {.k = k});
    const Feet of_points = nearest(engine(), some.points(), points.points(), {.k = k});
    EXPECT_TRUE(same_bits(of_lines.b_feature, of_points.b_feature) &&
                same_bits(of_lines.distance_m, of_points.distance_m));
  }
}

TEST(Near, CountsWithoutKeepingRows) {
  Random random(6);
  TestLayer arcs;
  add_walks(random, {.lines = 1500, .arcs_each = 1, .step_rad = 1e-5, .spread_rad = 1e-3}, arcs);
  Engine engine = reference_engine();
  EXPECT_EQ(count_passes(engine, arcs.points(), {.within_m = 1e5}), 3000 * 2999 / 2);
  EXPECT_LT(engine.last_call().peak_bytes, 8e6);
  EXPECT_EQ(count_passes(engine, arcs.points(), arcs.lines(), {.within_m = 1e5}), 3000 * 1500);
  EXPECT_LT(engine.last_call().peak_bytes, 80e6);
}

}  // namespace
}  // namespace geoarc::test
